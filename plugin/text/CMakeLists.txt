add_library(hbip_text STATIC table.c)
target_include_directories(hbip_text PUBLIC include ${PROJECT_SOURCE_DIR}/core/include)
target_link_libraries(hbip_text PRIVATE hbip_base)
