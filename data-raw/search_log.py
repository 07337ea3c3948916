"""Regenerate example-data/search-*.csv: a simulated log with token ids mapped to words."""

from pathlib import Path

import adsegment

COMMON_WORDS = """best cheap near me buy how to online free new review price sale top for the
deals small large used guide ideas uk today open shop compare discount good easy 2024 delivery home
tips what is vs kids women men"""
INTERESTS = {
    "camping": """tent hiking backpack trail sleeping stove campsite boots lantern hammock compass
        canoe tarp mountain fleece campfire waterproof trekking caravan wilderness""",
    "cooking": """recipe pasta oven chicken soup baking bread curry skillet salad dessert roast
        sauce vegan noodles pastry spices risotto pancakes marinade""",
    "cars": """car tyres engine hybrid brakes sedan dealer mileage gearbox diesel garage clutch
        hatchback exhaust towing dashboard windscreen alloy coupe horsepower""",
    "pets": """puppy dog cat vet kitten leash aquarium kennel grooming collar parrot hamster litter
        terrier rabbit kibble breed fleas goldfish adoption""",
    "travel": """flights hotel beach visa luggage cruise resort passport airport hostel island ferry
        itinerary airline villa sightseeing safari layover lisbon kyoto""",
    "money": """mortgage loan savings pension interest credit shares tax budget bonds bank dividend
        overdraft insurance inflation broker annuity remortgage funds payroll""",
    "fitness": """gym running yoga protein workout treadmill marathon dumbbells cardio pilates
    squats
        cycling stretching rowing kettlebell trainers swimming abs deadlift sprint""",
    "garden": """seeds roses compost lawn tomatoes mower pruning greenhouse shrubs soil tulips
        hedge weeds fertiliser orchard trellis bulbs mulch patio lavender""",
}


def main() -> None:
    log = adsegment.simulate_search_log(4000, interests=len(INTERESTS), ads=3 * len(INTERESTS))
    interest_names = dict(enumerate(INTERESTS, start=1))
    words = dict(enumerate(" ".join([COMMON_WORDS, *INTERESTS.values()]).split(), start=1))
    assert len(set(words.values())) == len(log.tokens)
    ad_interests = log.ads.set_index("ad").interest
    ad_names = (
        ad_interests.map(interest_names)
        + "-"
        + (ad_interests.groupby(ad_interests).cumcount() + 1).astype(str)
    )

    events = log.events.assign(ad=log.events.ad.map(ad_names))
    token_occurrences = log.behaviour.loc[log.behaviour.index.repeat(log.behaviour["count"])]
    token_occurrences = token_occurrences.sample(frac=1, random_state=1).assign(
        text=lambda rows: rows.token.map(words)
    )
    tables = {
        "events": events.groupby(["user", "ad"], as_index=False).sum(),
        "behaviour": token_occurrences.groupby("user", as_index=False).text.agg(" ".join),
        "truth": log.truth.assign(interest=log.truth.interest.map(interest_names)),
    }
    for name, table in tables.items():
        path = Path(__file__).parent.parent / "example-data" / f"search-{name}.csv"
        table.to_csv(path, index=False)


if __name__ == "__main__":
    main()
