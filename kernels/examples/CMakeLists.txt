kduel_bundle(sum sum.cpp)
kduel_bundle(total total.cu)
kduel_bundle(calibration calibration.cu)
kduel_bundle(cub_scan cub_scan.cu)
