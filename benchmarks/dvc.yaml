# Written by `make stages` from the code's imports, and the tables that it reads and saves.
stages: {}
