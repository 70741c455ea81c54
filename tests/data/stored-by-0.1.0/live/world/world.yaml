name: Kettle Lane Bakery
as_of: 2026-09-07
teams:
- kitchen
- shop
- accounts
