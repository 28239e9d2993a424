"""Writes seeded stereo sound, plucked notes over drum-like noise: sound.py SEED SECONDS FILE."""

import array
import math
import random
import sys
import wave

RATE = 44100
rng = random.Random(int(sys.argv[1]))


def note() -> bytes:
    step = 2 * math.pi * 110 * 2 ** (rng.randrange(48) / 12) / RATE
    noise, pan = rng.choice([0.01, 0.05, 0.6]), rng.uniform(0.2, 0.8)
    samples = array.array("h")
    for t in range(RATE // rng.choice([2, 4, 8])):
        tone = sum(math.sin(step * t * k) / k for k in (1, 2, 3, 5)) * math.exp(-6 * t / RATE)
        for side in pan, 1 - pan:
            samples.append(int(12000 * (side * tone + noise * rng.uniform(-1, 1) * math.exp(-20 * t / RATE))))
    return samples.tobytes()


notes = [note() for _ in range(40)]
with wave.open(sys.argv[3], "wb") as out:
    out.setparams((2, 2, RATE, 0, "NONE", ""))
    while out.tell() < RATE * int(sys.argv[2]):
        out.writeframes(rng.choice(notes))
