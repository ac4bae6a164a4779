/* A probe filter and a small input of two channels, for each test. */
#ifndef HBIP_TEST_FIXTURE_H
#define HBIP_TEST_FIXTURE_H

#include "probe.h"
#include "support.h"

typedef struct {
    hbip_filter *filter;
    hbip_image input, output;
    hbip_error error;
} fixture;

#define WITH_FIXTURE(test) cmocka_unit_test_setup_teardown(test, fixture_create, fixture_destroy)

int fixture_create(void **state);
int fixture_destroy(void **state);

hbip_status fixture_run(fixture *f);

/* Requires success. */
void fixture_set(fixture *f, const char *name, const char *text);

#endif
