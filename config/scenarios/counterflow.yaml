# Two streams meet in a corridor of 30 x 4 m, for one minute.
model: station
duration: 200
walkable: POLYGON ((0 0, 30 0, 30 4, 0 4, 0 0))
exits:
  west: POLYGON ((0 0, 1 0, 1 4, 0 4, 0 0))
  east: POLYGON ((29 0, 30 0, 30 4, 29 4, 29 0))
crowds:
  - name: eastbound
    area: POLYGON ((1 0, 3 0, 3 4, 1 4, 1 0))
    count: 90
    rate: 1.5
    route: [east]
  - name: westbound
    area: POLYGON ((27 0, 29 0, 29 4, 27 4, 27 0))
    count: 90
    rate: 1.5
    route: [west]
measure:
  lines:
    middle: LINESTRING (15 0, 15 4)
  areas:
    middle: POLYGON ((10 0, 20 0, 20 4, 10 4, 10 0))
