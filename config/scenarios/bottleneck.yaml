# 100 people pass a door that is 1.2 m wide and 1 m deep.
model: station
duration: 200
walkable:
  - POLYGON ((0 0, 10 0, 10 8, 0 8, 0 0))                  # the room before the door
  - POLYGON ((10 3.4, 11 3.4, 11 4.6, 10 4.6, 10 3.4))     # the door
  - POLYGON ((11 0, 15 0, 15 8, 11 8, 11 0))               # the room behind it
exits:
  out: POLYGON ((14 0, 15 0, 15 8, 14 8, 14 0))
crowds:
  - name: crowd
    area: POLYGON ((0 0, 8 0, 8 8, 0 8, 0 0))
    count: 100
    route: [out]
measure:
  lines:
    door: LINESTRING (10.5 3.4, 10.5 4.6)
  areas:
    front: POLYGON ((8 3, 10 3, 10 5, 8 5, 8 3))
