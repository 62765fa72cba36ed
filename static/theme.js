// A blocking script, so that the chosen theme is there before the first paint.
{
  const { dataset } = document.documentElement;
  const chosen = localStorage[`theme${dataset.labPath}`];
  if (chosen) dataset.theme = chosen;
}
