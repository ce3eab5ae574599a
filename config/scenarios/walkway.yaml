# Two streams on a periodic walkway, as in Helbing and Molnár (1995).
model: helbing
n_p: 150
n_iter: 1000
walkway: {length: 50, width: 10, two_way: true}
