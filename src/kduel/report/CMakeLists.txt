kduel_stage(report
            SOURCES about_section.cpp best_section.cpp
                    breakdown.cpp breakdown_sections.cpp
                    build_sections.cpp csv.cpp document.cpp finding_sections.cpp html.cpp junit.cpp
                    kernel_names.cpp kernel_section.cpp markdown.cpp page_data.cpp remarks.cpp report.cpp rows.cpp
                    summary_section.cpp terminal.cpp timing_sections.cpp trend.cpp wording.cpp work_pairs.cpp
            USES kduel_judge)

# The page's style and scripts become string literals, so that the program needs no file beside it.
function(kduel_read_page_files variable)
  set(whole "")
  foreach(name IN LISTS ARGN)
    file(READ page/${name} text)
    string(APPEND whole "${text}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
  endforeach()
  set(${variable} "${whole}" PARENT_SCOPE)
endfunction()

kduel_read_page_files(page_style style.css)
kduel_read_page_files(page_script model.js address.js drawing.js points.js menus.js line_chart.js heat_map.js samples.js
                      tables.js explorer.js)
configure_file(page/kduel_page.hpp.in kduel_page.hpp @ONLY)
target_include_directories(kduel_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

kduel_test(report_test SOURCES breakdown_test.cpp document_test.cpp formats_test.cpp html_test.cpp remarks_test.cpp LIBRARIES kduel_report)
