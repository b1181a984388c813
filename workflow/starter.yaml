# A small study. Edit it, then: tailsets run. Only what an edit reaches is computed again.
seed: 0 # With a cell's own parameters, this fixes its random stream.
output: . # The folder that receives results/ and paper/.

# An experiment is a grid of cells: every family, max_mass, eps and n with every other.
# A cell is the probability that some set's share of n points exceeds its mass by more than eps.
experiments:
  - name: my-intervals
    # half-lines, intervals, arcs, quadrants, half-planes or rectangles;
    # a CSV file of sets; or a class of your own, as my_module:MyFamily.
    families: [intervals]
    max_mass: [1] # Keep only the sets of at most this mass.
    eps: [0.1]
    n: [1000, 3000, 10000] # Three or more give a fit of the effective dimension V and the constant K.
    rel_error: 0.05 # The half-width of a cell's 95% interval, over its estimate.
    # side: both # upper (an excess of points, the default), lower or both.
    # bounds: true # Set the classical bounds beside the cells.

# To find the directions in which your own data are extreme:
# extremes:
#   data:
#     - {file: my_data.csv, exclude: [id]}

figures:
  format: svg # svg, pdf or png, or a list of them.
  # style: [ggplot, {font.size: 9}] # Matplotlib's styles, .mplstyle files or settings.
