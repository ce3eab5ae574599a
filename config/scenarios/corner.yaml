# A stream turns left in a corridor that is 2.4 m wide.
model: station
duration: 200
walkable: POLYGON ((0 0, 14.4 0, 14.4 14.4, 12 14.4, 12 2.4, 0 2.4, 0 0))
exits:
  north: POLYGON ((12 13.4, 14.4 13.4, 14.4 14.4, 12 14.4, 12 13.4))
crowds:
  - name: stream
    area: POLYGON ((0 0, 2 0, 2 2.4, 0 2.4, 0 0))
    count: 120
    rate: 2
    route: [north]
measure:
  lines:
    after: LINESTRING (12 5, 14.4 5)
  areas:
    before: POLYGON ((9.6 0, 12 0, 12 2.4, 9.6 2.4, 9.6 0))
    after: POLYGON ((12 2.4, 14.4 2.4, 14.4 4.8, 12 4.8, 12 2.4))
