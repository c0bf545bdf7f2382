"""Each of the other Bundesliga seasons as the only example."""

from bench.football import TYPICAL_YEARS, YEARS, bundesliga_case

CASES = [bundesliga_case(year) for year in YEARS if year not in TYPICAL_YEARS]
