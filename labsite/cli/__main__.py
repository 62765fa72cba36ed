from engine.processes import collect_garbage_rarely
from labsite.cli import app

collect_garbage_rarely()
app(prog_name="lab")
