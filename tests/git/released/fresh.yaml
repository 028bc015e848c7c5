version: 1
command: gcc -O1
files:
  - source: sums.c
    assembly: one.s
  - source: sums.c
    assembly: two.s
    command: [gcc, -O2]
