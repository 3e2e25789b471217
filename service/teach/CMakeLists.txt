add_library(oresight_teach
    accept_rule.cpp back_view.cpp background_picture.cpp background_survey.cpp baseline_survey.cpp bucket.cpp chute.cpp
    classifier_teacher.cpp colour_census.cpp colour_table.cpp colour_teacher.cpp depth_fit.cpp feed.cpp finder_teacher.cpp
    frame_sample.cpp label_page.cpp labelme.cpp likeness.cpp
    mask_fit.cpp mosaic_survey.cpp plate_mixtures.cpp recipe_fit.cpp rough_pieces.cpp svm_training.cpp
    teacher.cpp threshold.cpp trials.cpp)
target_link_libraries(oresight_teach PUBLIC oresight_sources oresight_recipe
    PRIVATE Boost::headers oresight_explain oresight_health ${OPENCV_ML_LIBRARY} opencv)
embed_text(oresight_teach page/label_page.html)
embed_text(oresight_teach page/label_page.js)
