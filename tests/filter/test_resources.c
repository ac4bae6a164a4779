/* Reads the mock cgroup trees that CMakeLists.txt writes. */
#include "resources.h"
#include "support.h"

static void v2_takes_the_tightest_ancestor(void **state)
{
    (void)state;
    assert_close(hbip_cgroup_quota("cgroup/in-v2", "cgroup/v2"), 2.5, 0);
}

static void v1_finds_a_containers_quota_at_the_root(void **state)
{
    (void)state;
    assert_close(hbip_cgroup_quota("cgroup/in-v1", "cgroup/v1"), 0.5, 0);
}

static void no_quota_is_no_limit(void **state)
{
    (void)state;
    assert_true(isinf(hbip_cgroup_quota("cgroup/in-v2", "cgroup/v1")));
    assert_true(isinf(hbip_cgroup_quota("cgroup/absent", "cgroup/v2")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(v2_takes_the_tightest_ancestor),
        cmocka_unit_test(v1_finds_a_containers_quota_at_the_root),
        cmocka_unit_test(no_quota_is_no_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
