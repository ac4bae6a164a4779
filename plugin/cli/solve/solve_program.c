#include "solve_program.h"

const program solve_program = {
    "hbip-solve",
    "[--matrix A.mtx] [options] y.mtx u.mtx",
    "Minimises |y - A u|^2 / (2 n) + lambda R_eta(D u) in double precision. Inputs are Matrix "
    "Market files, dense or sparse, or tables such as CSV. An output is a dense Matrix Market "
    "array, unless its name ends in .csv, .tsv or .txt.",
    {[OPTION_MATRIX] =
         {"matrix", "FILE",
          "A, with a row for each of the n values of y. Without it, A is the identity.", "Inputs"},
     [OPTION_ANALYSIS] = {"analysis", "FILE", "D, with a column for each unknown.", "Inputs"},
     [OPTION_GROUPS] = {"groups", "FILE",
                        "A whole number for each row of D. Rows with the same one form a group.",
                        "Inputs"},
     [OPTION_COVARIANCE] =
         {"covariance", "FILE",
          "C, with a row for each row of D: positive definite, and zero between groups.", "Inputs"},
     [OPTION_EDGES] = {"edges", "FILE",
                       "A graph on the unknowns: two nodes a line, and perhaps a weight.",
                       "Inputs"},
     [OPTION_TRUTH] = {"truth", "FILE",
                       "The true u, at which to evaluate the error bound. It implies --theory.",
                       "Inputs"},
     [OPTION_THETA] =
         {"theta", "FILE",
          "Write each group's variance, which is large where the model found structure.",
          "Outputs"},
     [OPTION_PATH] = {"path", "FILE", "Write every solution of a path, one to a column.",
                      "Outputs"}}};
