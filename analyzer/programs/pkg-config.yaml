style: anywhere
flags: --version --modversion --exists --cflags --libs --static --list-all
values: --atleast-version --variable
# A name that ends in .pc is the path of a file, and one word may hold several names.
operands: name...=*|!*.[pP][cC]*
examples:
  read-only: [pkg-config --version, pkg-config --modversion jansson]
  unproven: [pkg-config --cflags ../made.pc, pkg-config --cflags made.pc, pkg-config --libs a.PC]
