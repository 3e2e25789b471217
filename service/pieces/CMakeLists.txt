add_library(oresight_pieces
    cell_vote.cpp counting_finder.cpp endless_band.cpp frame_pieces.cpp lit_rows.cpp lone_shadows.cpp
    material_parting.cpp neck_parting.cpp outline_traits.cpp region.cpp seam_joiner.cpp solid_rows.cpp stream.cpp
    surface_gauge.cpp taught_finder.cpp)
target_link_libraries(oresight_pieces PUBLIC oresight_recipe)
set_source_files_properties(
    cell_vote.cpp endless_band.cpp material_parting.cpp neck_parting.cpp solid_rows.cpp surface_gauge.cpp
    PROPERTIES COMPILE_OPTIONS -O3)
