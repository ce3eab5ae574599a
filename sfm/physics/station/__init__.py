"""The `station` model, one term to a file.

For walker i and neighbour j: p = x_j − x_i, and h is i's heading.
"""
