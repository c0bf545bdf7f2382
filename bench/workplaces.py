"""Made-up workplaces, each with its staff and its true rules."""

from bench.kept import Workplace

_ONE_A_DAY = "for n in name, d in day: count(assigned(n, d, _)) <= 1"
WORKPLACES = [
    Workplace(
        "hotel",
        "Grade,Days",
        "Ada Lead 5,Bea Lead 5,Cal Lead 5,Dov Lead 4,Eve Clerk 5,Fay Clerk 4,Gil Clerk 3,Hal Clerk 5,"
        "Ida Clerk 4,Jon Trainee 4,Kit Trainee 3,Lou Clerk 5,Max Lead 4,Ned Clerk 3",
        "AM PM NT",
        f"""{_ONE_A_DAY}
        for d in day: count(assigned(_, d, "AM")) = 3
        for d in day: count(assigned(_, d, "PM")) = (if d.weekend then 3 else 2)
        for d in day: count(assigned(_, d, "NT")) = 1
        for d in day: count(assigned(n, d, "AM") if n.grade = "Lead") >= 1
        for n in name if n.grade = "Trainee": not assigned(n, _, "NT")
        for n in name, d in day: assigned(n, d, "NT") -> not assigned(n, d + 1, {{"AM", "PM"}})
        for n in name, d in day: assigned(n, d, "PM") -> not assigned(n, d + 1, "AM")
        for n in name, w in day.week: count(assigned(n, d, _) if d.week = w) <= n.days
        for d in day if d.weekend: not assigned("Gil", d, _)
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 3 * n.days""",
        {'"AM")) = 3': '"AM")) = 2'},
        swaps=6,
    ),
    Workplace(
        "control-room",
        "Radio,Team",
        "Abe yes red,Bel no red,Cyd yes red,Dan no red,Eli yes red,Flo no red,Gus yes blue,Hem no blue,"
        "Ivo yes blue,Jan no blue,Kay yes blue,Lev no blue,Moe yes red,Nia no blue,Oda yes blue,Pat no red,"
        "Rex yes red,Sol no blue",
        "D N",
        f"""{_ONE_A_DAY}
        for d in day: count(assigned(_, d, "D")) = 5
        for d in day: count(assigned(_, d, "N")) = 3
        for d in day, s in shift: count(assigned(n, d, s) if n.radio) >= 2
        for n in name, d in day: assigned(n, d, "N") -> not assigned(n, d + 1, "D")
        for n in name: longest_run(assigned(n, d, _) for d in day) <= 3
        for n in name: shortest_run(not assigned(n, d, _) for d in day) >= 2
        not assigned("Kay", _, "N")
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 12""",
        swaps=3,
    ),
    Workplace(
        "shop",
        "Keys,Hours,Minor",
        "Amy yes 40 no,Bob yes 40 no,Cat yes 32 no,Don yes 32 no,Emi yes 40 no,Fin no 24 no,Gia no 16 yes,"
        "Hob no 16 yes,Isa no 24 no,Jay no 32 no,Kim no 24 yes,Len no 32 no,Mia yes 24 no,Nat no 40 no,"
        "Oli no 24 no,Pam yes 32 no",
        "O M C",
        f"""{_ONE_A_DAY}
        for d in day: count(assigned(_, d, "O")) = 2
        for d in day: count(assigned(_, d, "M")) = (if d.weekday = "Sat" then 4 else 2)
        for d in day: count(assigned(_, d, "C")) = 3
        for d in day, s in {{"O", "C"}}: count(assigned(n, d, s) if n.keys) >= 1
        for n in name if n.minor: not assigned(n, _, "C")
        for n in name, d in day: assigned(n, d, "C") -> not assigned(n, d + 1, "O")
        for n in name, w in day.week: 8 * count(assigned(n, d, _) if d.week = w) <= n.hours
        for d in day, s in shift: not (assigned("Amy", d, s) and assigned("Nat", d, s))
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 0.42 * n.hours""",
        {'"C")) = 3': '"C")) = 2'},
        swaps=7,
    ),
    Workplace(
        "vet-hospital",
        "Role,Shifts",
        "Ali Vet 5,Bev Vet 4,Cho Vet 5,Dee Vet 4,Eoin Vet 5,Fia Vet 3,Gail Vet 4,Hugh Nurse 5,Isla Nurse 5,"
        "Joe Nurse 4,Kira Nurse 3,Liam Nurse 5,Mae Nurse 4,Noor Nurse 5,Olly Student 4,Pia Student 3,"
        "Rhys Nurse 4,Sian Student 4",
        "D T N",
        f"""{_ONE_A_DAY}
        for d in day: count(assigned(_, d, "D")) = (if d.weekend then 3 else 5)
        for d in day: count(assigned(_, d, "T")) = 2
        for d in day: count(assigned(_, d, "N")) = 2
        for d in day, s in {{"D", "N"}}: count(assigned(n, d, s) if n.role = "Vet") >= 1
        for d in day, s in shift: count(assigned(n, d, s) if n.role = "Student") <= 1
        for n in name, d in day: assigned(n, d, "N") -> not assigned(n, d + 1, {{"D", "T"}})
        for n in name: longest_run(assigned(n, d, _) for d in day) <= 4
        for n in name, w in day.week: count(assigned(n, d, _) if d.week = w) <= n.shifts
        for d in day if d.weekday = "Fri": not assigned("Noor", d, _)
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 3.2 * n.shifts
        prefer 1 per unit: count(assigned("Liam", _, "N")) >= 11""",
        {'"T")) = 2': '"T")) = 1'},
        swaps=7,
    ),
    Workplace(
        "bakery",
        "Oven,Driver",
        "Anke yes no,Bernd yes yes,Clara no yes,Dirk yes no,Elke no no,Falk no yes,Grit yes no,Heinz no yes,"
        "Ines yes no,Jens no no,Karin yes yes,Lutz no no,Moni no yes,Nils yes no,Olaf no no",
        "F M A",
        f"""{_ONE_A_DAY}
        for d in day if d.weekday = "Sun": not assigned(_, d, _)
        for d in day if d.weekday != "Sun": count(assigned(_, d, "F")) = 4
        for d in day if d.weekday != "Sun": count(assigned(_, d, "M")) = 3
        for d in day if d.weekday != "Sun": count(assigned(_, d, "A")) = 2
        for d in day if d.weekday != "Sun": count(assigned(n, d, "F") if n.oven) >= 2
        for d in day if d.weekday != "Sun": count(assigned(n, d, "M") if n.driver) >= 1
        for n in name, d in day: assigned(n, d, "A") -> not assigned(n, d + 1, "F")
        for n in name, w in day.week: count(assigned(n, d, _) if d.week = w) <= 4
        not assigned("Elke", _, "F")
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 14
        prefer 1 per unit: count(assigned("Dirk", _, "F")) >= 12""",
        {'"M")) = 3': '"M")) = 2'},
        swaps=6,
    ),
    Workplace(
        "security",
        "Licence",
        "Abdi yes,Bo no,Cass yes,Dev no,Ebo yes,Finn no,Gwen yes,Hari no,Ike yes,Jo no,Kai yes,Lee no,"
        "Mo yes,Nell no,Obi yes,Pru no,Quin no,Raj yes,Sue no,Tam no",
        "Day Night",
        f"""{_ONE_A_DAY}
        for d in day: count(assigned(_, d, "Day")) = 5
        for d in day: count(assigned(_, d, "Night")) = (if d.weekend then 5 else 4)
        for d in day, s in shift: count(assigned(n, d, s) if n.licence) >= 1
        for n in name, d in day: assigned(n, d, "Night") -> not assigned(n, d + 1, "Day")
        for n in name, d in day: assigned(n, d, "Night") -> not assigned(n, d + 2, "Day")
        for n in name, d in day if d.weekday = "Sat": assigned(n, d, _) <-> assigned(n, d + 1, _)
        for n in name: longest_run(assigned(n, d, _) for d in day) <= 4
        for n in name, d in day: count(assigned(n, d..d + 6, "Night")) <= 3
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 13""",
        swaps=5,
    ),
    Workplace(
        "pharmacy",
        "Post,Days",
        "Asha Pharmacist 5,Ben Pharmacist 4,Cleo Pharmacist 5,Dai Pharmacist 4,Esme Technician 5,"
        "Fritz Technician 4,Gita Technician 3,Huw Technician 5,Iris Assistant 5,Jack Assistant 3,"
        "Kemi Assistant 4,Luc Assistant 2",
        "AM PM",
        f"""{_ONE_A_DAY}
        for d in day: count(assigned(_, d, "AM")) = (if d.weekend then 2 else 3)
        for d in day: count(assigned(_, d, "PM")) = (if d.weekend then 1 else 3)
        for d in day, s in shift: count(assigned(n, d, s) if n.post = "Pharmacist") >= 1
        for n in name, w in day.week: count(assigned(n, d, _) if d.week = w) <= n.days
        for n in name: longest_run(assigned(n, d, "PM") for d in day) <= 2
        for n in name: longest_run(assigned(n, d, _) for d in day) <= 5
        not assigned("Gita", _, "PM")
        for d in day if d.weekday = "Mon": not assigned("Jack", d, _)
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 2.9 * n.days""",
        swaps=5,
    ),
    Workplace(
        "ambulance",
        "Grade,Nights",
        "Al Medic yes,Bri Medic yes,Cam Medic no,Di Medic yes,Ed Medic yes,Flo Medic yes,Gaz Medic no,"
        "Hol Medic yes,Ian Tech yes,Jen Tech no,Ken Tech yes,Liz Tech yes,Mat Tech yes,Nic Tech no,"
        "Oz Tech yes,Pip Tech yes,Roy Tech yes,Sal Medic yes,Tim Tech yes,Una Tech no,Val Tech yes,"
        "Wes Medic yes",
        "E M L N",
        f"""{_ONE_A_DAY}
        for d in day: count(assigned(_, d, "E")) = 4
        for d in day: count(assigned(_, d, "M")) = 2
        for d in day: count(assigned(_, d, "L")) = 4
        for d in day: count(assigned(_, d, "N")) = 2
        for d in day, s in shift: count(assigned(n, d, s) if n.grade = "Medic") >= 1
        for n in name if not n.nights: not assigned(n, _, "N")
        for n in name, d in day: assigned(n, d, "N") -> not assigned(n, d + 1, {{"E", "M", "L"}})
        for n in name, d in day: assigned(n, d, "L") -> not assigned(n, d + 1, "E")
        for n in name: longest_run(assigned(n, d, _) for d in day) <= 5
        for n in name: longest_run(assigned(n, d, "N") for d in day) <= 2
        for n in name, d in day if d.weekday = "Sun": assigned(n, d, _) -> not assigned(n, d + 1, "N")
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 15
        prefer 1 per unit: count(assigned("Roy", _, "L")) >= 12""",
        {'"L")) = 4': '"L")) = 3', "day) <= 5": "day) <= 6"},
        swaps=8,
    ),
    Workplace(
        "library",
        "Grade,Days",
        "Ann Librarian 4,Bas Librarian 5,Cy Librarian 3,Dot Librarian 4,Em Aide 4,Fen Aide 3,Guy Aide 5,"
        "Hana Aide 2,Ivy Aide 4,Jed Aide 3,Kat Volunteer 2,Leo Volunteer 2,Mim Volunteer 3,Nye Librarian 4",
        "Desk Stack Eve",
        f"""{_ONE_A_DAY}
        for d in day if d.weekday in {{"Sun", "Mon"}}: not assigned(_, d, _)
        for d in day if d.weekday not in {{"Sun", "Mon"}}: count(assigned(_, d, "Desk")) = 3
        for d in day if d.weekday not in {{"Sun", "Mon"}}: 2 <= count(assigned(_, d, "Stack")) <= 3
        for d in day: count(assigned(_, d, "Eve")) = (if d.weekday in {{"Tue", "Thu"}} then 2 else 0)
        for d in day: assigned(_, d, "Desk") -> any(assigned(n, d, "Desk") if n.grade = "Librarian")
        for n in name if n.grade = "Volunteer": not assigned(n, _, "Eve")
        for n in name, w in day.week: count(assigned(n, d, _) if d.week = w) <= n.days
        for n in name: count(assigned(n, d, _) if d.weekday = "Sat") <= 2
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 2.9 * n.days""",
        swaps=4,
    ),
    Workplace(
        "maternity",
        "Band,FTE",
        "Abi 7 1,Bess 7 1,Cara 7 0.8,Dina 7 1,Edie 7 0.8,Faye 7 1,Gemma 6 1,Hope 6 0.6,Ila 6 1,Jill 6 0.8,"
        "Kara 6 1,Lily 6 0.6,Mara 6 1,Nina 5 1,Opal 5 1,Posy 5 0.8,Ria 5 1,Sara 5 0.6,Tess 6 1,Ula 7 0.6",
        "LD N",
        f"""{_ONE_A_DAY}
        for d in day: 4 <= count(assigned(_, d, "LD")) <= 5
        for d in day: count(assigned(_, d, "N")) = 3
        for d in day, s in shift: count(assigned(n, d, s) if n.band = 7) >= 1
        for d in day: count(assigned(n, d, "N") if n.band = 5) <= 1
        for n in name, d in day: assigned(n, d, "N") -> not assigned(n, d + 1, "LD")
        for assigned(n, d, "N"): assigned(n, d + 2, _) -> assigned(n, d + 1, "N")
        for n in name: longest_run(assigned(n, d, "LD") for d in day) <= 2
        for n in name: count(assigned(n, _, "N")) <= 6
        for n in name, w in day.week: count(assigned(n, d, _) if d.week = w) <= 5 * n.fte
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 12.5 * n.fte""",
        swaps=6,
    ),
    Workplace(
        "help-desk",
        "French,Lead",
        "Aled yes yes,Bina no yes,Coen yes no,Dara no no,Emil yes no,Fern no yes,Gino no no,Hila yes yes,"
        "Iwan no no,Juno yes no,Kurt no yes,Lara yes no,Milo no no,Nora no no,Otto yes no,Pola no yes",
        "A B C",
        f"""{_ONE_A_DAY}
        for d in day: count(assigned(_, d, "A")) = (if d.weekend then 2 else 3)
        for d in day: count(assigned(_, d, "B")) = (if d.weekend then 0 else 4) + (d.weekday = "Mon")
        for d in day: count(assigned(_, d, "C")) = (if d.weekend then 2 else 3)
        for d in day, s in {{"A", "C"}}: count(assigned(n, d, s) if n.french) >= 1
        for d in day: count(assigned(n, d, _) if n.lead) >= 2
        for n in name, d in day: assigned(n, d, "C") -> not assigned(n, d + 1, "A")
        for n in name, d in day if d.weekday = "Sat": assigned(n, d, _) -> not assigned(n, d + 7, _)
        for n in name: longest_run(assigned(n, d, _) for d in day) <= 5
        not assigned("Dara", _, "C")
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 15""",
        swaps=7,
    ),
    Workplace(
        "foundry",
        "Crane,FirstAid,Apprentice",
        "Arno yes no no,Bart no yes no,Cees yes yes no,Daan no no yes,Evert yes no no,Frits no yes no,"
        "Gijs yes no no,Hein no no yes,Ivar yes yes no,Joop no no no,Kees yes no no,Lars no yes no,"
        "Mees no no yes,Niek yes yes no,Otis no no no,Piet yes no no,Roel no yes no,Sjef yes no no",
        "V M N",
        f"""{_ONE_A_DAY}
        for d in day, s in {{"V", "M"}}: count(assigned(_, d, s)) = 4
        for d in day: count(assigned(_, d, "N")) = 3
        for d in day, s in shift: count(assigned(n, d, s) if n.crane) >= 1
        for d in day, s in shift: count(assigned(n, d, s) if n.firstaid) >= 1
        for n in name if n.apprentice: not assigned(n, _, "N")
        for n in name, d in day: assigned(n, d, "N") -> not assigned(n, d + 1, {{"V", "M"}})
        for n in name, d in day: assigned(n, d, "M") -> not assigned(n, d + 1, "V")
        for n in name: shortest_run(assigned(n, d, _) for d in day) >= 2
        for n in name, d in day: count(assigned(n, d..d + 6, _)) <= 5
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 17""",
        {'"N")) = 3': '"N")) = 2'},
        swaps=6,
    ),
    Workplace(
        "hospice",
        "Role,Max",
        "Alma RN 4,Bert RN 5,Cora RN 4,Drew RN 5,Elsa RN 3,Fitz RN 5,Gwyn RN 4,Hank HCA 5,Inga HCA 4,"
        "Joss HCA 3,Kyle HCA 5,Lena HCA 4,Moss HCA 5,Nan HCA 2,Orla HCA 4,Paz HCA 5,Ruth HCA 3",
        "D E W",
        f"""{_ONE_A_DAY}
        for d in day: count(assigned(_, d, "D")) >= 3
        for d in day: count(assigned(_, d, "D")) <= 4
        for d in day: count(assigned(_, d, "E")) = 3
        for d in day: count(assigned(_, d, "W")) = 2
        for d in day, s in shift: count(assigned(n, d, s) if n.role = "RN") >= 1
        for n in name, d in day: assigned(n, d, "W") -> not assigned(n, d + 1, {{"D", "E"}})
        for n in name, d in day: assigned(n, d, "E") -> not assigned(n, d + 1, "D")
        for n in name, w in day.week: count(assigned(n, d, _) if d.week = w) <= n.max
        for n in name: count(assigned(n, d, _) if d.weekend) <= 5
        for d in day: not (assigned("Hank", d, _) and assigned("Inga", d, _))
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 3.5 * n.max
        prefer 1 per unit: count(assigned("Moss", _, "W")) >= 13""",
        {'"E") -> not assigned(n, d + 1, "D")': '"E") -> not assigned(n, d, "D")'},
        swaps=7,
    ),
]
