"""Prints seeded, nested records: records.py yaml|json|xml|text SEED COUNT."""

import json
import random
import sys
from typing import Any

form, seed, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
rng = random.Random(seed)
words = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(2, 10))) for _ in range(3000)]


def phrase(most: int) -> str:
    return " ".join(rng.choices(words, k=rng.randint(1, most)))


records: list[dict[str, Any]] = [
    {
        "id": n,
        "name": phrase(3),
        "score": round(rng.uniform(0, 1000), 2),
        "tags": rng.choices(words, k=rng.randint(0, 5)),
        "place": {"street": phrase(2), "number": rng.randint(1, 999)},
        "note": phrase(25),
    }
    for n in range(count)
]
if form == "json":
    json.dump(records, sys.stdout, indent=1)
    sys.exit()
if form == "xml":
    print("<records>")
for r in records:
    street, number = r["place"].values()
    if form == "yaml":
        print(f"- id: {r['id']}\n  name: {r['name']}\n  score: {r['score']}  # points")
        print(f"  tags: [{', '.join(r['tags'])}]\n  place:\n    street: \"{street}\"\n    number: {number}")
        print(f"  note: >\n    {r['note']}")
    elif form == "xml":
        tags = "".join(f"<tag>{tag}</tag>" for tag in r["tags"])
        print(f"<record id=\"{r['id']}\" score=\"{r['score']}\"><name>{r['name']}</name>{tags}")
        print(f"  <place number='{number}'>{street} &amp; co</place><!-- note --><note>{r['note']}</note></record>")
    else:
        print(r["id"], r["score"], number, r["name"].title(), f"{street.split()[0]}@example.org", r["note"])
if form == "xml":
    print("</records>")
