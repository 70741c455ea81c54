name: Norrelfell Lending
as_of: 2026-08-24
teams:
- Treasury
- Member Care
- Origination
- Compliance
- Human Resources
- Accounting
