/* From the image of a bead, or another program's PSF, to a kernel on the image's grid. */
#include "psf_internal.h"

#include <string.h>

/* Smaller offsets (in voxels) and changes of scale are left alone. */
static const double least_offset = 0.02, least_rescaling = 0.01;
static const double most_rescaling = 20;
/* Of the peak. Brighter voxels are the core. */
static const double core_share = 0.2;

static hbip_status check_values(const hbip_psf_measurement *m, hbip_error *error)
{
    size_t voxels = hbip_voxels(m->shape);
    const hbip_extremes extremes = hbip_find_extremes(m->values, voxels);
    if (extremes.finite < voxels)
        return hbip_fail(error, HBIP_INVALID, "the PSF holds NaN or infinite values");
    if (extremes.highest <= 0)
        return hbip_fail(error, HBIP_INVALID, "the PSF is empty: it has no positive value");
    if (extremes.lowest == extremes.highest && voxels > 1)
        return hbip_fail(error, HBIP_INVALID, "the PSF is constant: it has no peak");
    return HBIP_OK;
}

/* The value `steps` further along an axis, wrapping around. */
static float neighbour(const float *values, hbip_shape shape, hbip_shape at, int axis, size_t steps)
{
    at.along[axis] = (at.along[axis] + steps) % shape.along[axis];
    return values[hbip_index(shape, at.z, at.y, at.x)];
}

/* The brightest voxel, judged with its neighbours in the plane so that a hot pixel does not win. */
static hbip_shape find_peak(const float *values, hbip_shape shape)
{
    hbip_shape peak = {0};
    double best = -INFINITY;
    for (size_t i = 0; i < hbip_voxels(shape); i++) {
        double score = 1.5 * values[i];
        if (score + 4.0 * values[i] <= best)
            continue;
        hbip_shape at = hbip_psf_position(shape, i);
        for (int axis = HBIP_Y; axis <= HBIP_X; axis++)
            score += fminf(values[i], neighbour(values, shape, at, axis, 1)) +
                     fminf(values[i], neighbour(values, shape, at, axis, shape.along[axis] - 1));
        if (score > best) {
            best = score;
            peak = at;
        }
    }
    return peak;
}

/* How far to roll each axis. A peak on the border either goes on at the other side, or is cut. */
static hbip_status find_roll(const hbip_psf_measurement *m, hbip_shape peak, hbip_shape *roll,
                             hbip_error *error)
{
    *roll = (hbip_shape){0};
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        size_t length = m->shape.along[axis], at = peak.along[axis];
        if (length < 3 || (at > 0 && at < length - 1))
            continue;
        double top = neighbour(m->values, m->shape, peak, axis, 0);
        double far = neighbour(m->values, m->shape, peak, axis, length / 2);
        double inside = neighbour(m->values, m->shape, peak, axis, at == 0 ? 1 : length - 1);
        double across = neighbour(m->values, m->shape, peak, axis, at == 0 ? length - 1 : 1);
        if (across - far < 0.1 * (inside - far) && inside - far > 0.1 * (top - far))
            return hbip_fail(error, HBIP_INVALID,
                             "the PSF is cut off: its peak lies on the border along %c",
                             "zyx"[axis]);
        roll->along[axis] = (length + length / 2 - at) % length;
    }
    return HBIP_OK;
}

static hbip_shape rolled(hbip_shape at, hbip_shape roll, hbip_shape shape)
{
    for (int axis = 0; axis < HBIP_AXES; axis++)
        at.along[axis] = (at.along[axis] + roll.along[axis]) % shape.along[axis];
    return at;
}

static hbip_status unwrap(const hbip_psf_measurement *m, hbip_psf *psf, hbip_shape *peak,
                          hbip_psf_note *note, hbip_error *error)
{
    hbip_shape roll;
    *peak = find_peak(m->values, m->shape);
    hbip_status status = find_roll(m, *peak, &roll, error);
    if (status == HBIP_OK)
        status = hbip_psf_allocate(m->shape, psf, error);
    if (status != HBIP_OK)
        return status;
    const size_t unwrapped = m->shape.x - roll.x;
    for (size_t i = 0; i < hbip_voxels(m->shape); i += m->shape.x) {
        const hbip_shape to = rolled(hbip_psf_position(m->shape, i), roll, m->shape);
        float *row = psf->values + hbip_index(m->shape, to.z, to.y, 0);
        memcpy(row + roll.x, m->values + i, unwrapped * sizeof *row);
        memcpy(row, m->values + i + unwrapped, roll.x * sizeof *row);
    }
    *peak = rolled(*peak, roll, m->shape);
    if (roll.z || roll.y || roll.x)
        hbip_psf_remark(note, "unwrapped from the corner");
    return HBIP_OK;
}

static hbip_status take_bead(const hbip_psf_measurement *m, hbip_psf *psf, hbip_shape *peak,
                             hbip_psf_note *note, hbip_error *error)
{
    const hbip_status status = hbip_psf_average_beads(m, psf, note, error);
    if (status != HBIP_OK)
        return status;
    if (!psf->values)
        return unwrap(m, psf, peak, note, error);
    *peak = find_peak(psf->values, psf->shape);
    return HBIP_OK;
}

void hbip_psf_find_centre(const hbip_psf *psf, hbip_shape peak, double *centre)
{
    double top = psf->values[hbip_index(psf->shape, peak.z, peak.y, peak.x)];
    double total = 0, moment[HBIP_AXES] = {0};
    for (size_t i = 0; i < hbip_voxels(psf->shape); i++) {
        if (psf->values[i] <= core_share * top)
            continue;
        const double weight = fmin(psf->values[i] / top, 1) - core_share;
        hbip_shape at = hbip_psf_position(psf->shape, i);
        total += weight;
        for (int axis = 0; axis < HBIP_AXES; axis++)
            moment[axis] += weight * (double)at.along[axis];
    }
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        double exact = moment[axis] / total;
        centre[axis] = fabs(exact - round(exact)) < least_offset ? round(exact) : exact;
    }
}

/* The size of the image's voxels in the measurement's. */
static hbip_status find_steps(const hbip_psf_measurement *m, hbip_shape image,
                              hbip_voxel_size voxel, double *steps, hbip_error *error)
{
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        double theirs = m->voxel.along[axis], ours = voxel.along[axis];
        bool applies = hbip_psf_is_known(theirs) && hbip_psf_is_known(ours) &&
                       m->shape.along[axis] > 1 && image.along[axis] > 1;
        steps[axis] = applies && fabs(ours / theirs - 1) > least_rescaling ? ours / theirs : 1;
        if (steps[axis] > most_rescaling || steps[axis] < 1 / most_rescaling)
            return hbip_fail(error, HBIP_INVALID,
                             "the voxel size along %c is %g um in the PSF but %g um in the image; "
                             "one of them is wrong",
                             "zyx"[axis], theirs, ours);
    }
    return HBIP_OK;
}

static void describe_regridding(hbip_shape shape, const double *centre, const double *steps,
                                hbip_shape image, hbip_psf_note *note)
{
    bool moved = false, rescaled = false;
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        moved |= 2 * centre[axis] != (double)shape.along[axis] - 1 || shape.along[axis] % 2 == 0;
        rescaled |= steps[axis] != 1;
    }
    if (moved)
        hbip_psf_remark(note, "centred");
    if (rescaled)
        hbip_psf_remark(note, "resampled to the image's voxel size");
    if (image.z == 1 && shape.z > 1)
        hbip_psf_remark(note, "only the focal plane used");
    if (image.z > 1 && shape.z == 1)
        hbip_psf_remark(note, "one plane, so no blur along z is removed");
}

static hbip_status regrid(hbip_psf *psf, hbip_shape peak, const double *steps, hbip_shape image,
                          hbip_psf_note *note, hbip_error *error)
{
    double centre[HBIP_AXES];
    if (!(psf->values[hbip_index(psf->shape, peak.z, peak.y, peak.x)] > 0))
        return hbip_fail(error, HBIP_INVALID, "the PSF has no positive peak");
    hbip_psf_find_centre(psf, peak, centre);
    /* A model with spherical aberration is lopsided along z, and centred on its brightest plane. */
    if (!note->text[0] && 2 * peak.z + 1 == psf->shape.z)
        centre[HBIP_Z] = (double)peak.z;
    describe_regridding(psf->shape, centre, steps, image, note);
    hbip_status status = HBIP_OK;
    for (int axis = 0; axis < HBIP_AXES && status == HBIP_OK; axis++)
        status = hbip_psf_resample(psf, axis, centre[axis], steps[axis], image.along[axis], error);
    if (status != HBIP_OK)
        return status;

    const float top = hbip_find_extremes(psf->values, hbip_voxels(psf->shape)).highest;
    if (!(psf->values[hbip_voxels(psf->shape) / 2] > core_share * top))
        return hbip_fail(
            error, HBIP_INVALID,
            "the PSF has several peaks, but no bead that is whole and clear of the others");
    return HBIP_OK;
}

hbip_status hbip_psf_from_measurement(const hbip_psf_measurement *measurement, hbip_shape image,
                                      hbip_voxel_size voxel, hbip_psf *psf, hbip_psf_note *note,
                                      hbip_error *error)
{
    *psf = (hbip_psf){0};
    *note = (hbip_psf_note){0};
    double steps[HBIP_AXES] = {0};
    hbip_shape peak;
    hbip_status status = check_values(measurement, error);
    if (status == HBIP_OK)
        status = find_steps(measurement, image, voxel, steps, error);
    if (status == HBIP_OK)
        status = take_bead(measurement, psf, &peak, note, error);
    if (status == HBIP_OK)
        status = hbip_psf_remove_background(psf, peak, note, error);
    if (status == HBIP_OK)
        status = regrid(psf, peak, steps, image, note, error);
    if (status == HBIP_OK)
        hbip_psf_finish(psf);
    else
        hbip_psf_free(psf);
    return status;
}
