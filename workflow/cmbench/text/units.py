"""The spellings of each unit. Units are never converted: 1.25 tonnes is not an answer in kilograms."""

_MEASURES = """
%: percent, per cent, pct, percentage
point: points, pp, pts, percentage point, percentage points
basis point: basis points, bp, bps
kg: kgs, kilo, kilos, kilogram, kilograms, kilogramme, kilogrammes
g: gram, grams, gramme, grammes
mg: milligram, milligrams
t: tonne, tonnes, ton, tons, metric ton, metric tons, metric tonnes
lb: lbs
oz: ounce, ounces
km: kms, kilometre, kilometres, kilometer, kilometers
m: metre, metres, meter, meters
cm: centimetre, centimetres, centimeter, centimeters
mm: millimetre, millimetres, millimeter, millimeters
mi: mile, miles
ft: foot, feet
inch: inches
m2: sqm, sq m, square metre, square metres, square meter, square meters
m3: cubic metre, cubic metres, cubic meter, cubic meters
ha: hectare, hectares
l: litre, litres, liter, liters, ltr
ml: millilitre, millilitres, milliliter, milliliters
gal: gallon, gallons
ms: millisecond, milliseconds, msec
s: sec, secs, second, seconds
min: mins, minute, minutes
h: hr, hrs, hour, hours, hourly
d: day, days, daily, calendar day, calendar days
working day: working days, business day, business days, workday, workdays
wk: wks, week, weeks, weekly
mo: month, months, monthly, calendar month, calendar months
quarter: quarters, quarterly
yr: yrs, year, years, yearly, annum, annually
kb: kilobyte, kilobytes
mb: megabyte, megabytes
gb: gigabyte, gigabytes
tb: terabyte, terabytes
kw: kilowatt, kilowatts
mw: megawatt, megawatts
kwh: kilowatt hour, kilowatt hours
mwh: megawatt hour, megawatt hours
gwh: gigawatt hour, gigawatt hours
°c: c, celsius, degrees c, degrees celsius, deg c
°f: f, fahrenheit, degrees f, degrees fahrenheit, deg f
x: times, time, ×
fte: ftes, full time equivalent, full time equivalents
person: persons, people
"""

_CURRENCIES = """
eur: €, euro, euros
usd: $, us $, dollar, dollars, us dollar, us dollars
gbp: £, sterling, pounds sterling
jpy: ¥, yen
inr: ₹, rupee, rupees
chf: franc, francs, swiss francs
cad: canadian dollars
aud: australian dollars
cny: rmb, yuan
nzd: new zealand dollars
sek: swedish kronor
nok: norwegian kroner
dkk: danish kroner
pln: zloty
brl: reais
"""


def _spellings(table: str) -> dict[tuple[str, ...], str]:
    rows = (line.split(": ") for line in table.strip().splitlines())
    return {tuple(spelling.split()): unit for unit, others in rows for spelling in (unit, *others.split(", "))}


CURRENCIES = _spellings(_CURRENCIES)
UNITS = _spellings(_MEASURES) | CURRENCIES | {("pound",): "pound", ("pounds",): "pound"}
SCALES = {"k": 10**3, "thousand": 10**3, "mn": 10**6, "mio": 10**6, "million": 10**6, "bn": 10**9, "billion": 10**9}
_HOMONYMS = ({"pound", "lb"}, {"pound", "gbp"}, {"#degre", "°c"}, {"#degre", "°f"})


def same_unit(one: str, other: str) -> bool:
    return one == other or {one, other} in _HOMONYMS
