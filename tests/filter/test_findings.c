#include "page/findings.h"
#include "support.h"

#include <math.h>

static void a_loss_that_is_no_number_never_wins(void **state)
{
    (void)state;
    const hbip_score_map map = {.last_column = 2,
                                .last_row = {0, 2, 2},
                                .judges = 1,
                                .loss = {{{NAN}, {NAN, 5, 4}, {7, NAN, 3}}},
                                .final_loss = {{NAN, 1, 2}}};
    const hbip_cell best = hbip_best_cell(&map, 0), winner = hbip_winning_cell(&map);
    assert_true(best.column == 2 && best.row == 2);
    assert_true(winner.column == 1 && winner.row == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_loss_that_is_no_number_never_wins)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
