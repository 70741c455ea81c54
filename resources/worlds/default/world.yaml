# A fictional firm that leases and services laboratory instruments.
name: Brackenfold Instruments
as_of: 2026-09-07
teams: [Sales, Finance, Operations, Support, Legal, People]
