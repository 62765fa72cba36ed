from django.urls import path

from labsite.experiments.views import actions, creating, downloads, listing, queue, results

EXPERIMENT = "<scope:scope>/"
RUN = f"{EXPERIMENT}runs/<slug:run>/"

urlpatterns = [
    path("experiments/", listing.experiment_list, name="experiments"),
    path("experiments/all-results.csv", listing.all_results, name="all-results"),
    path("status/", queue.status_page, name="status"),
    path("experiments/new/", creating.new_experiment, name="new"),
    path("experiments/new/estimate/", creating.estimate, name="estimate"),
    path("presets/<slug:preset>/launch/", creating.launch_preset, name="launch-preset"),
    path(EXPERIMENT, results.experiment_page, name="experiment"),
    path(RUN, results.run_page, name="run"),
    path(f"{EXPERIMENT}experiment.toml", downloads.config, name="config"),
    path(f"{EXPERIMENT}<slug:name>.csv", downloads.table, name="table"),
    path(f"{RUN}<slug:name>.csv", downloads.table, name="table"),
    path(f"{EXPERIMENT}cancel/", actions.cancel, name="cancel"),
    path(f"{EXPERIMENT}resume/", actions.resume, name="resume"),
    path(f"{EXPERIMENT}extend/", actions.extend, name="extend"),
    path(f"{EXPERIMENT}extend/estimate/", actions.extension_estimate, name="extension-estimate"),
    path(f"{EXPERIMENT}rename/", actions.rename, name="rename"),
    path(f"{EXPERIMENT}delete/", actions.delete, name="delete"),
]
