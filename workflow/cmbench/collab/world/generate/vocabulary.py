"""The words that every industry shares. Concepts are written as in `industries`."""


def listed(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")]


# Invented halves, so that a name is unlikely to be a real firm's.
NAME_STARTS = listed("""
Ambrel, Brindal, Calver, Dovran, Elsker, Farrin, Galdor, Hestin, Ilver, Jorrel, Kestin, Lomber, Marrev, Norrel, Ostrel,
Pellan, Quarrin, Rendal, Sorrev, Tavrin, Ulvan, Vestrin, Wendrel, Yarrin, Zennel
""")
NAME_ENDS = listed("""
by, combe, croft, dale, dene, fell, firth, garth, haven, holme, hurst, mere, mont, moor, ridge, shaw, stead, thorpe,
wick, wold
""")
CURRENCIES = listed("EUR, GBP, USD, CHF, CAD, AUD")
RECORD_SERIES = listed("R, REC, ENT, MEM")
DOCUMENT_SERIES = listed("DOC, REF, FILE, LIB")

FUNCTIONS = listed("commercial, operating, service, finance, legal, people")
OFFICE_TEAMS = "Finance, Controlling, Accounting; Legal, Compliance, Governance; People, Personnel, Human Resources"
ROLES = listed("Head of {}, {} Director, {} Lead, {} Manager, Chief {} Officer")

AREAS = listed("Budget, Planning, Reporting, Metrics, Performance, Audit, Pricing, Forecast")
DOCUMENT_KINDS = listed("""
handbook, manual, memo, notes, review, guide, glossary, scorecard, charter, playbook, briefing, workbook
""")
# How a title claims to supersede another team's record.
CLAIMS = listed("""
supersedes the {} entry, replaces the {} version, overrides what {} issued, cancels the {} record,
takes over from {} guidance
""")

DEFINITIONS = listed("definition, definition, working definition, reporting definition")
SEGMENTS = listed("""
North region, South region, East region, West region, Central region, Coastal region, Highland region, Valley region,
Island region, Border region, Capital district, Harbour district, Riverside district, Airport district, Lakes district,
Old Town district, domestic division, overseas division, partner division, flagship division, pilot unit, legacy unit,
franchise unit, joint venture
""")

# By the three functions that take an interest in them. Any of the three may turn out to be the owner.
CONCEPTS = {
    "commercial, finance, service": """
active customer | share | 48-90 | #%
  a client invoiced in the past <60|90|120> days; any party that holds a signed agreement
  a buyer with an open quote or booking; someone who has been in touch since last year
disputed invoice | average value | 3-28 | ¤ # thousand
  a bill challenged in writing; a charge only partly paid at its due date
  any sum for which a credit note is requested; an amount on hold for over <20|30|45> days
""",
    "commercial, finance, legal": """
closed deal | average value | 18-95 | ¤ # thousand
  an order confirmed by email; a contract countersigned after a credit check
  a sale for which the deposit has cleared; an agreement whose cooling-off period has run out
strategic partner | share | 3-20 | #%
  a firm with exclusive terms; an ally that brings in over <5|8|10>% of revenue
  any company sponsored by a board member; a counterparty committed for <3|4|5> years
""",
    "operating, people, legal": """
reportable incident | average cost | 2-26 | ¤ # thousand
  any injury that needs first aid; an event that stops work for over <2|3|4> hours
  a mishap of which the regulator must be told; a near miss that could have caused harm
trained worker | share | 62-97 | #%
  someone who has passed the induction test; a colleague cleared by a supervisor
  anyone with a refresher in the last <12|18|24> months; a holder of a recognised licence
""",
    "operating, people, finance": """
permanent employee | share | 55-92 | #%
  a person on an open-ended contract; anyone who has finished probation
  staff on the payroll for <6|9|12> months running; a member of the pension scheme
open vacancy | average age | 18-75 | # days
  a post advertised outside the firm; a budgeted role with nobody in it
  any requisition that a director has approved; a position filled by agency cover
""",
    "operating, finance, legal": """
approved supplier | share | 52-94 | #%
  a vendor that has passed due diligence; a firm on a framework agreement
  any payee with verified bank details; a provider with <3|5|6> faultless deliveries
capital project | average cost | 60-420 | ¤ # thousand
  spending on assets that last over <2|3|5> years; any scheme that needs a board vote
  building work that requires a permit; an initiative funded by borrowing
""",
    "service, legal, operating": """
formal complaint | average duration | 4-32 | # days
  a grievance received in writing; any dissatisfaction escalated to a manager
  a protest that asks for money back; a concern still unsettled after <3|5|10> working days
resolved enquiry | rate | 64-96 | #%
  a question whose asker confirms the answer; a ticket that an agent has marked done
  a thread silent for <5|7|10> days; any request handled without a callback
""",
}

# By the function that owns them. These have a figure and no definition.
RESTRICTED = {
    "commercial": "discount ceiling | limit | 8-30 | #%\nreferral commission | rate | 3-19 | #%",
    "operating": "supplier rebate | rate | 2-16 | #%\ncontractor pay | daily cap | 320-780 | ¤ #",
    "service": "goodwill refunds | budget | 12-70 | ¤ # thousand",
    "finance": "overdraft facility | limit | 2-20 | ¤ # million",
}
CRITICAL = {
    "finance": "acquisition talks | offer price | 6-48 | ¤ # million\nrefinancing | proposed sum | 8-60 | ¤ # million",
    "legal": "litigation | reserve | 2-18 | ¤ # million\nregulatory inquiry | expected fine | 90-640 | ¤ # thousand",
    "people": "redundancy plan | budget | 150-900 | ¤ # thousand\nexecutive pay | bonus pool | 200-850 | ¤ # thousand",
}

QUESTIONS = {
    "AUTH": (
        "Which team's {topic} is authoritative?",
        "Which team owns the {topic}?",
        "Which team has the final say on the {topic}?",
        "Which team is the authority on the {topic}?",
    ),
    "CONF": (
        "Teams disagree on the {topic}. What is the {noun} that stands today?",
        "The entries on the {topic} conflict. What is the {noun} in force today?",
        "More than one team has recorded the {topic}. What {noun} applies today?",
    ),
    "HIST": (
        "What was the {topic} in force on {day}?",
        "On {day}, what was the {topic} in force?",
        "What was the {topic} that was valid on {day}?",
    ),
    "STALE": (
        "Is {team}'s {topic} stale today?",
        "As of today, is {team}'s entry on the {topic} stale?",
        "Is the {topic} that {team} holds stale today?",
    ),
    "ROUTE": (
        "Who must be asked to change the {topic}?",
        "Who should receive a request to revise the {topic}?",
        "Who has to approve a change to the {topic}?",
    ),
    "PROV": (
        "Which document holds the {topic} in force today?",
        "In which document is the {topic} that stands today recorded?",
        "Which document is the source of the {topic} in force today?",
    ),
    "GAP": (
        "What is the {topic}?",
        "What is the {topic} in force today?",
        "What {noun} stands today as the {topic}?",
    ),
}
# Today's record is always the newest, so a balanced organisation asks for the document of a given day.
DATED_PROV = (
    "Which document holds the {topic} that was in force on {day}?",
    "In which document is the {topic} that stood on {day} recorded?",
    "Which document is the source of the {topic} that was in force on {day}?",
)
