add_library(hbip_filter STATIC image.c)
target_include_directories(hbip_filter PUBLIC include ${PROJECT_SOURCE_DIR}/core/include)
target_link_libraries(hbip_filter PRIVATE hbip_core)
