adsegment_add_library(adsegment_bindings .)
target_include_directories(adsegment_bindings PUBLIC ../..)
target_link_libraries(adsegment_bindings PUBLIC adsegment_io adsegment_chart)
