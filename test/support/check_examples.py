"""Usage: check_examples.py lorenz|sir MEMBERS STEPS EVERY < CSV  Checks an example's output.

Lorenz is compared with Euler's method in Python's doubles, over a time too short for chaos. The SIR
ensemble must conserve its people, and its mean must follow the model without noise.
"""

import csv
import math
import statistics
import sys

model = sys.argv[1]
members, steps, every = map(int, sys.argv[2:])
header, *lines = csv.reader(sys.stdin)
rows = [[float(cell) for cell in line] for line in lines]
assert header[:2] == ["time", "member"] and len(rows) == members * (steps // every + 1)


def check_lorenz():
    for member in range(members):
        rho = 0.5 + 27.5 * member / (members - 1)
        x = y = z = 1.0
        for step in range(steps + 1):
            if step % every == 0:
                row = rows[step // every * members + member]
                assert math.isclose(row[0], step * 0.002) and row[1] == member
                # Each step rounds a state of at most 50 to float, and errors grow little.
                assert math.dist(row[2:], (x, y, z)) < steps * 50 * 2**-24, (row, x, y, z)
            slope = 10 * (y - x), x * (rho - z) - y, x * y - 8 / 3 * z
            x, y, z = x + 0.002 * slope[0], y + 0.002 * slope[1], z + 0.002 * slope[2]


def check_sir():
    susceptible, infected = 9900.0, 100.0
    for _ in range(steps):
        infections = 0.05 * susceptible * infected / 10000
        susceptible, infected = susceptible - infections, infected * 0.975 + infections
    assert all(abs(sum(row[2:]) - 10000) < 0.5 and min(row[2:4]) >= 0 for row in rows)
    last = [row[2] for row in rows[-members:]]
    spread = statistics.stdev(last)
    assert 20 < spread < 500, spread
    assert abs(statistics.mean(last) - susceptible) < 4 * spread / math.sqrt(members)


{"lorenz": check_lorenz, "sir": check_sir}[model]()
