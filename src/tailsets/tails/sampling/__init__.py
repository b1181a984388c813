"""The one estimator: importance sampling from a mixture over a net of sets.

| module                            | its part                                                            |
| --------------------------------- | ------------------------------------------------------------------- |
| samplers                          | each method as a net and a weight, and the value Z of a draw        |
| weights, counts, proposal         | the weight f, and the draw of a net set and its count               |
| net, nets                         | what a net does, and which kind suits a question                    |
| point_net, atom_net, box_net      | the kinds: from points, from counts of atoms, from counts on a grid |
| zoom and the modules that it uses | the kernels of the last                                             |
| tally                             | the running sums, and how many draws to take                        |

It knows no family by name, only the `structure` that a family declares.
"""
