from django.urls import path

from labsite.experiments.urls import EXPERIMENT, RUN
from labsite.metamaze import views

MAZE = f"{RUN}mazes/<int:number>/"

urlpatterns = [
    path(f"{EXPERIMENT}mazes.json", views.mazes_file, name="mazes-file"),
    path(f"{RUN}mazes.json", views.mazes_file, name="mazes-file"),
    path(MAZE, views.maze_page, name="maze"),
    path(f"{MAZE}maze.json", views.maze_file, name="maze-file"),
    path(f"{MAZE}trials/<int:trial>/", views.replay_page, name="maze-replay"),
]
