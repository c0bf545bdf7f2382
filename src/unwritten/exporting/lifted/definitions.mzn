% alldifferent
include "alldifferent.mzn";

% disjunctive
include "disjunctive.mzn";

% cumulative
include "cumulative.mzn";

% nvalue
include "nvalue_fn.mzn";

% routes
include "circuit.mzn";
% One tour goes through all the nodes: each route's depot, and then its stops in turn.
predicate routes(array[int] of var int: successor, set of int: vehicles,
                 array[int] of var int: vehicle, array[int] of var int: position) =
  let {
    set of int: nodes = index_set(successor);
    array[nodes] of var int: leaving = array1d(nodes, vehicle ++ [v | v in vehicles]);
    array[nodes] of var int: arriving = array1d(nodes,
      vehicle ++ [if v > min(vehicles) then v - 1 else max(vehicles) endif | v in vehicles]);
    array[nodes] of var int: place = array1d(nodes, position ++ [0 | v in vehicles]);
  } in circuit(successor) /\ forall(k in nodes)(
    arriving[successor[k]] = leaving[k]
    /\ (successor[k] > max(nodes) - card(vehicles) \/ place[successor[k]] = place[k] + 1)
  );

% floor_div
% Division that rounds down.
function int: floor_div(int: a, int: b) = (a - (a mod b + b) mod b) div b;
function var int: floor_div(var int: a, int: b) =
  if b < 0 then floor_div(-a, -b)
  else let { int: k = min(0, floor_div(lb(a), b)) } in (a - k * b) div b + k endif;

% product_of
% The library's product cannot stand under a negation.
function var int: product_of(array[int] of var int: a) =
  if length(a) = 0 then 1 else a[1] * product_of([a[i] | i in 2..length(a)]) endif;

% index_of
% Where a value is in an array, or 0.
function int: index_of(array[int] of float: a, float: v) =
  sum(i in index_set(a) where abs(a[i] - v) <= 1e-9)(i);

% hypot
function float: hypot(float: x, float: y) = sqrt(x * x + y * y);

% different_where
% The terms that are present all differ.
test different_where(array[int] of int: t, array[int] of bool: present) =
  forall(i, j in index_set(t) where i < j /\ present[i] /\ present[j])(t[i] != t[j]);
predicate different_where(array[int] of var int: t, array[int] of var bool: present) =
  forall(i, j in index_set(t) where i < j)(present[i] /\ present[j] -> t[i] != t[j]);

% distinct_where
% How many different values the terms that are present have.
function int: distinct_where(array[int] of int: t, array[int] of bool: present) =
  card({t[i] | i in index_set(t) where present[i]});
function var int: distinct_where(array[int] of int: t, array[int] of var bool: present) =
  sum(v in {k | k in t})(exists(i in index_set(t) where t[i] = v)(present[i]));
function var int: distinct_where(array[int] of var int: t, array[int] of var bool: present) =
  sum(i in index_set(t))(present[i] /\ forall(j in 1..i - 1)(present[j] -> t[i] != t[j]));

% peak_of
% The greatest load at any start. The library's cumulative cannot stand inside a condition.
function int: peak_of(array[int] of int: s, array[int] of int: d, array[int] of int: r) =
  max([0] ++ [sum(j in index_set(s) where s[j] <= t /\ t < s[j] + d[j])(r[j]) | t in s]);
function var int: peak_of(array[int] of var int: s, array[int] of var int: d, array[int] of var int: r) =
  max([0] ++ [sum(j in index_set(s))(r[j] * bool2int(s[j] <= t /\ t < s[j] + d[j])) | t in s]);

% agree
% Whether each decision has its value from a known solution.
function array[int] of var bool: agree(array[int] of var bool: x, array[int] of int: known) =
  [x[i] = (known[i] = 1) | i in index_set(known)];
function array[int] of var bool: agree(array[int] of var int: x, array[int] of int: known) =
  [x[i] = known[i] | i in index_set(known)];

% decimal
function string: decimal(int: n, int: digits) = show_float(0, digits, n / pow(10, digits));

% clock
function string: clock(int: seconds) = join(":", [
  show(k div 10) ++ show(k mod 10)
  | k in [seconds div 3600, seconds div 60 mod 60] ++ [seconds mod 60 | i in 1..1 where seconds mod 60 > 0]
]);

% calendar
% Day 1 is 1 January of the year 1. The years here start in March, so that a leap day comes last.
function string: calendar(int: ordinal) = let {
  int: era = (ordinal + 305) div 146097;
  int: n = (ordinal + 305) mod 146097;
  int: year = (n - n div 1460 + n div 36524 - n div 146096) div 365;
  int: day = n - (365 * year + year div 4 - year div 100);
  int: month = (5 * day + 2) div 153;
} in join("-", [
  show(k div 10) ++ show(k mod 10)
  | k in [400 * era + year + month div 10, (month + 2) mod 12 + 1, day - (153 * month + 2) div 5 + 1]
]);

% spaced
function string: spaced(string: a, string: b) = a ++ " " ++ b;
