"""Terms, the table of operators, and what follows from that table.

`terms` and `table` import nothing that builds on them. They are completed here, before anyone can use them.
"""

from . import algebra, printer, terms
from . import operators as operators  # fills the table

terms.connect(build=algebra.build, text=printer.to_message)
