/* The matrices that hbip-solve writes. */
#ifndef HBIP_CLI_OUTPUTS_H
#define HBIP_CLI_OUTPUTS_H

#include "hbip/matrix.h"
#include "results.h"

/* Of a dense matrix in either order. The path's extension picks the format. */
result_file result_matrix(const char *role, const char *path, const hbip_matrix *matrix);

#endif
