"""Ways to bring one input to a store."""

import gzip


def random_loads(chance, geoshard, header, lines):
    """Splits the lines into files, and returns lists of names that cover them, some twice."""
    count = chance.randint(2, 6)
    if chance.random() < 0.5:
        lines = chance.sample(lines, len(lines))
    cuts = [0, *sorted(chance.choices(range(len(lines) + 1), k=count - 1)), len(lines)]
    names = []
    for i in range(count):
        text = "".join(f"{line}\n" for line in [header, *lines[cuts[i] : cuts[i + 1]]])
        name = chance.choice([f"in/{i}.csv", f"in/{i}/part.csv"])
        geoshard.write(name, text)
        names.append(name)
        again = chance.choice([None, name, f"copy-{i}.csv", f"copy-{i}.csv.gz"])
        if again:
            geoshard.write(again, gzip.compress(text.encode()) if again.endswith(".gz") else text)
            names.append(again)
    chance.shuffle(names)
    loads = []
    while names:
        size = chance.randint(1, 3)
        loads.append(sorted(set(names[:size])))
        del names[:size]
    return loads
