from labsite.cli import app

app(prog_name="lab")
