# 200 people leave a hall of 20 x 12 m with four pillars. Each takes the door that promises to be quicker.
model: station
duration: 300
walkable:
  - POLYGON ((0 0, 20 0, 20 12, 0 12, 0 0))
  - POLYGON ((4 12, 5.2 12, 5.2 14, 4 14, 4 12))           # the north door
  - POLYGON ((20 5.4, 22 5.4, 22 6.6, 20 6.6, 20 5.4))     # the east door
obstacles:
  - POLYGON ((6.2 3.6, 7 3.6, 7 4.4, 6.2 4.4, 6.2 3.6))
  - POLYGON ((6.2 7.6, 7 7.6, 7 8.4, 6.2 8.4, 6.2 7.6))
  - POLYGON ((13 3.6, 13.8 3.6, 13.8 4.4, 13 4.4, 13 3.6))
  - POLYGON ((13 7.6, 13.8 7.6, 13.8 8.4, 13 8.4, 13 7.6))
exits:
  north: POLYGON ((4 13, 5.2 13, 5.2 14, 4 14, 4 13))
  east: POLYGON ((21 5.4, 22 5.4, 22 6.6, 21 6.6, 21 5.4))
crowds:
  - name: audience
    area: POLYGON ((0 0, 14 0, 14 12, 0 12, 0 0))
    count: 200
    delay: {min: 0, max: 10}
    route: [[north, east]]
    choose: quickest
measure:
  lines:
    north: LINESTRING (4 12.5, 5.2 12.5)
    east: LINESTRING (20.5 5.4, 20.5 6.6)
  areas:
    north: POLYGON ((3.6 10, 5.6 10, 5.6 12, 3.6 12, 3.6 10))
    east: POLYGON ((18 5, 20 5, 20 7, 18 7, 18 5))
