# Built only on request: cmake --build build --target hbip-project
add_executable(hbip-project EXCLUDE_FROM_ALL project.c)
target_link_libraries(hbip-project PRIVATE hbip_operators)
