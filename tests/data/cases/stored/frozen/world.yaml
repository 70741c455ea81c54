name: Organisation
as_of: 2099-01-01
teams:
- TBD
- Sales
