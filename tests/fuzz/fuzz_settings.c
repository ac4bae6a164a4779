/* Settings, and the tiles that they may plan. */
#include "fuzz.h"
#include "hbip/tiles.h"

#include <stdlib.h>

static bool holds(size_t start, size_t length, size_t inner_start, size_t inner_length)
{
    return inner_length > 0 && inner_start >= start && inner_start - start < length &&
           inner_length <= length - (inner_start - start);
}

static void check_tile(const hbip_filter *filter, size_t index)
{
    hbip_tile tile;
    REQUIRE(hbip_filter_tile(filter, index, &tile, NULL) == HBIP_OK);
    REQUIRE(holds(tile.read.z, tile.read.depth, tile.write.z, tile.write.depth));
    REQUIRE(holds(tile.read.y, tile.read.height, tile.write.y, tile.write.height));
    REQUIRE(holds(tile.read.x, tile.read.width, tile.write.x, tile.write.width));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    hbip_filter *filter = NULL;
    hbip_error error = {""};
    if (fuzz_succeeded(hbip_filter_from_settings(text, &filter, &error), &error) &&
        hbip_filter_tile_count(filter) > 0) {
        check_tile(filter, 0);
        check_tile(filter, hbip_filter_tile_count(filter) - 1);
    }
    hbip_filter_destroy(filter);
    free(text);
    return 0;
}
