# A fictional port, whose names and values are chosen to be hard to score.
name: Saltmarsh Harbour
as_of: 2027-03-15
teams: [Port, Port Security, IT, Sécurité Maritime, Customs & Excise, Planning]
