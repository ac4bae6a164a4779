/* From the image of a bead, or another program's PSF, to a kernel on the image's grid. */
#include "psf_internal.h"

enum { LANCZOS_LOBES = 4, BOX_SAMPLES = 8 };

/* Smaller offsets (in voxels) and changes of scale are left alone. */
static const double least_offset = 0.02, least_rescaling = 0.01;
static const double most_rescaling = 20;

static hbip_status check_values(const hbip_psf_measurement *m, hbip_error *error)
{
    size_t voxels = hbip_voxels(m->shape);
    float least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < voxels; i++) {
        if (!isfinite(m->values[i]))
            return hbip_fail(error, HBIP_INVALID, "the PSF holds NaN or infinite values");
        least = fminf(least, m->values[i]);
        most = fmaxf(most, m->values[i]);
    }
    if (!(most > 0))
        return hbip_fail(error, HBIP_INVALID, "the PSF is empty: it has no positive value");
    if (least == most && voxels > 1)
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
        hbip_shape at = hbip_psf_position(shape, i);
        double score = 1.5 * values[i];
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
    for (size_t i = 0; i < hbip_voxels(m->shape); i++) {
        hbip_shape to = rolled(hbip_psf_position(m->shape, i), roll, m->shape);
        psf->values[hbip_index(m->shape, to.z, to.y, to.x)] = m->values[i];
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
        double weight = fmin(psf->values[i] / top, 1) - 0.2;
        if (weight <= 0)
            continue;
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

/* The Lanczos kernel, averaged over a box. Unlike linear interpolation, it does not blur. */
static double interpolant(double distance, double box)
{
    if (box == 0 && distance == round(distance))
        return distance == 0;
    double sum = 0;
    for (int i = 0; i < BOX_SAMPLES; i++) {
        double x = distance + box * ((i + 0.5) / BOX_SAMPLES - 0.5);
        sum += fabs(x) < LANCZOS_LOBES ? hbip_psf_sinc(x) * hbip_psf_sinc(x / LANCZOS_LOBES) : 0;
    }
    return sum / BOX_SAMPLES;
}

hbip_status hbip_psf_resample(hbip_psf *psf, int axis, double centre, double step, size_t extent,
                              hbip_error *error)
{
    size_t length = psf->shape.along[axis], stride = hbip_psf_stride(psf->shape, axis);
    size_t blocks = hbip_voxels(psf->shape) / (length * stride);
    size_t reach = hbip_psf_reach(fmax(centre, (double)length - 1 - centre) / step + 0.5, extent);
    hbip_shape shape = psf->shape;
    shape.along[axis] = 2 * reach + 1;
    hbip_psf result;
    hbip_status status = hbip_psf_allocate(shape, &result, error);
    if (status != HBIP_OK)
        return status;

    /* A larger pixel gathers light from a larger area, but planes are samples at any spacing. */
    double box = axis != HBIP_Z && step > 1 ? sqrt(step * step - 1) : 0;
    for (size_t to = 0; to <= 2 * reach; to++)
        for (size_t from = 0; from < length; from++) {
            double distance = centre + ((double)to - (double)reach) * step - (double)from;
            float weight = (float)interpolant(distance, box);
            for (size_t block = 0; weight != 0 && block < blocks; block++)
                for (size_t i = 0; i < stride; i++)
                    result.values[(block * shape.along[axis] + to) * stride + i] +=
                        weight * psf->values[(block * length + from) * stride + i];
        }
    hbip_psf_free(psf);
    *psf = result;
    return HBIP_OK;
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

    float top = 0;
    for (size_t i = 0; i < hbip_voxels(psf->shape); i++)
        top = fmaxf(top, psf->values[i]);
    if (!(psf->values[hbip_voxels(psf->shape) / 2] > 0.2 * top))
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
