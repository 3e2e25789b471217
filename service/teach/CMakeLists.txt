add_library(oresight_teach
    accept_rule.cpp back_view.cpp baseline_survey.cpp bucket.cpp chute.cpp colour_census.cpp colour_table.cpp
    depth_fit.cpp frame_sample.cpp mask_fit.cpp mosaic_survey.cpp recipe_fit.cpp teacher.cpp threshold.cpp)
target_link_libraries(oresight_teach PUBLIC oresight_sources oresight_recipe PRIVATE oresight_explain oresight_health opencv)
