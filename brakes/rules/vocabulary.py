"""Words that speak of the same thing, by topic."""

# A question and its answer often share no word: "income" is answered by "I earn".
TOPICS = {
    "income": (
        "income earn earns earned earnings salary wage wages pay paid make making made "
        "gross compensation bring pension remuneration $ £ €"
    ),
    "age": "age aged old turned birthday",
    "birth": "born birth dob",
    "work": (
        "employed employer employment employ job work works worked working unemployed "
        "retired freelance staff position career hired"
    ),
    "start": "start began begin commenced joined hired since",
    "home": "live lives lived living resident residence reside address moved based",
    "owning": "own owner homeowner bought rent renting",
    "children": "child children son daughter kid kids dependant dependent baby mother father parent boy girl twins",
    "marriage": "married marital spouse wife husband partner single divorced widowed widow separated unmarried",
    "arrears": "missed late arrears overdue default behind punctual skip skipped unpaid delinquent bounced",
    "loan": "loan borrow request lend financing apply applying",
    "savings": "savings saved deposit assets balance capital",
    "debt": "debt owe owing liabilities outstanding",
    "rent": "rent rental mortgage",
    "price": "turnover revenue sales price cost worth value valued fee spend spent budget bill purchase",
    "extra": "bonus overtime tip commission gift inherited inheritance refund",
    "crime": "convicted conviction criminal felony offence offense crime guilty",
    "study": "student study enrolled university college course school degree",
    "citizenship": "citizen citizenship national nationality passport",
    "military": "veteran military army navy served marine forces",
    "disability": "disabled disability wheelchair impairment",
    "smoking": "smoke smoker nonsmoker tobacco cigarette",
    "insurance": "insured insurance uninsured coverage covered",
    "bankruptcy": "bankrupt bankruptcy insolvent insolvency",
    "vehicle": "car vehicle automobile van truck",
    "household": "household family people",
    "pets": "pet dog cat animal",
}
