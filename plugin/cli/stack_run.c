#include "stack_run.h"

#include "hbip/tiles.h"
#include "interrupt.h"

hbip_status stack_inspect(const hbip_filter *filter, const char *input, hbip_geometry *geometry,
                          hbip_error *error)
{
    hbip_tiff_reader *reader = NULL;
    hbip_status status = hbip_tiff_reader_open(input, &reader, NULL, error);
    if (status)
        return status;
    hbip_error cause = {""};
    status =
        hbip_filter_output_geometry(filter, hbip_tiff_reader_geometry(reader), geometry, &cause);
    hbip_tiff_reader_close(reader);
    return status ? hbip_fail(error, status, "%s: %s", input, cause.message) : HBIP_OK;
}

static hbip_status read_box(void *reader, hbip_box box, float *pixels, hbip_error *error)
{
    return hbip_tiff_reader_read(reader, box, pixels, error);
}

static hbip_status write_box(void *writer, hbip_box box, const float *pixels, hbip_error *error)
{
    return hbip_tiff_writer_write(writer, box, pixels, error);
}

static hbip_status open_draft(const char *output, const hbip_geometry *geometry, stack_draft *draft,
                              hbip_error *error)
{
    interrupt_hold();
    const hbip_status status =
        hbip_tiff_writer_create(output, geometry, draft->type, &draft->writer, error);
    interrupt_set_draft(status ? "" : hbip_tiff_writer_draft(draft->writer));
    interrupt_resume();
    return status;
}

hbip_status stack_run(hbip_filter *filter, const char *input, const char *output,
                      stack_draft *draft, hbip_error *error)
{
    hbip_tiff_reader *reader = NULL;
    hbip_error note = {""};
    hbip_status status = hbip_tiff_reader_open(input, &reader, &note, error);
    if (status)
        return status;
    if (*note.message)
        console_notice(draft->screen, input, note.message);
    const hbip_source source = {*hbip_tiff_reader_geometry(reader), read_box, reader};
    hbip_geometry geometry;
    status = hbip_filter_output_geometry(filter, &source.geometry, &geometry, error);
    if (!status)
        status = open_draft(output, &geometry, draft, error);
    if (!status)
        status = hbip_filter_stream(filter, &source, &(hbip_sink){write_box, draft->writer}, error);
    hbip_tiff_reader_close(reader);
    return status;
}

static hbip_status commit(const char *path, const void *content, hbip_error *error)
{
    const stack_draft *draft = content;
    hbip_error note = {""};
    const hbip_status status = hbip_tiff_writer_commit(draft->writer, &note, error);
    /* Lost values are reported even to a quiet console. */
    console screen = *draft->screen;
    screen.quiet = screen.quiet && draft->type == HBIP_FLOAT32;
    if (!status && *note.message)
        console_notice(&screen, path, note.message);
    return status;
}

result_file result_stack(const char *path, const stack_draft *draft)
{
    return (result_file){"output", path, commit, draft};
}
