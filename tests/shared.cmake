# Tests on published models and operator cases, which are not part of the repository.

function(tyne_shared_test name)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-shared ${TYNE_SHARED_DIR} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 FIXTURES_REQUIRED shared_cases)
endfunction()

function(tyne_cases_test name emulator only flags)
  list(JOIN emulator " " emulator)
  tyne_shared_test(${name} ${TYNE_PYTHON} ${TYNE_SHARED_DIR}/tools/check-cases --only ${only}
    "--tyne=${emulator} '$<TARGET_FILE:tyne_command>'" --extra=${flags} ${ARGN})
endfunction()

set(conformance ${TYNE_SHARED_DIR}/conformance)
add_test(NAME unpack_cases
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-shared ${TYNE_SHARED_DIR} ${CMAKE_COMMAND} -E tar xf ${conformance}/tflite-ops.tar.xz)
set_tests_properties(unpack_cases PROPERTIES SKIP_RETURN_CODE 77 FIXTURES_SETUP shared_cases)

set(small_models "/(kws|vww|resnet8|autoencoder)_(int8|f32)/|micro_speech|sine|streaming_wakeword|alexa|mnist_lstm|kws_(hybrid|int16)")
set(all_models "tflite$")
if(CMAKE_CROSSCOMPILING)
  set(all_models ${small_models})
elseif(CMAKE_CXX_FLAGS MATCHES "sanitize")
  # The reference loops take minutes on this one when they are instrumented.
  set(all_models "/(?!basic_pitch)[^/]*/model.tflite$")
endif()

foreach(backend cpu reference)
  tyne_cases_test(models_${backend} "${CMAKE_CROSSCOMPILING_EMULATOR}" "${all_models}"
    --backend=${backend} ${TYNE_SHARED_DIR}/models)
  tyne_cases_test(operators_${backend} "${CMAKE_CROSSCOMPILING_EMULATOR}" tflite$ --backend=${backend}
    tflite-ops ${conformance}/reported)
endforeach()
if(CMAKE_CROSSCOMPILING)
  tyne_cases_test(large_models "${CMAKE_CROSSCOMPILING_EMULATOR}" tflite$ "" ${TYNE_SHARED_DIR}/models CONFIGURATIONS full)
endif()
tyne_shared_test(shared_unit ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:tyne_tests> --test-suite=shared)
tyne_shared_test(shared_threads ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:tyne_thread_tests> --test-suite=shared)
tyne_shared_test(shared_command ${TYNE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/tools/shared_models_test.py ${TYNE_SHARED_DIR} ${tyne})

if(compiles_headers)
  set(check_headers ${TYNE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/tools/check_headers.py ${CMAKE_CXX_COMPILER} $<TARGET_FILE:tyne_command>)
  set(cases)
  foreach(case add_int8_01 average_pool_2d_uint8_01 concatenation_uint8_03 conv_2d_uint8_05 dequantize_int16_00
      expand_dims_int8_00 fully_connected_int8_03 leaky_relu_int8_00 logistic_uint8_00 max_pool_2d_int8_02 mean_int8_02
      mul_int8_04 net_float16_weights_float32_00 net_pad_conv_pool_int8_00 padv2_int8_00 prelu_int8_00 quantize_int8_01
      relu_n1_to_1_int8_00 shape_int8_00 softmax_uint8_02 transpose_int8_02)
    list(APPEND cases tflite-ops/${case})
  endforeach()
  tyne_shared_test(headers_of_operators ${check_headers} ${cases} ${conformance}/reported/detection_regular_nms)
  tyne_shared_test(headers_packed ${check_headers} --packed ${TYNE_SHARED_DIR}/models/kws_int8 ${TYNE_SHARED_DIR}/models/resnet8_f32)
  tyne_shared_test(headers_with_state ${check_headers} --packed ${TYNE_SHARED_DIR}/models/microwakeword_alexa_int8
    ${TYNE_SHARED_DIR}/models/mnist_lstm_int8)
  tyne_shared_test(header_of_each_operator ${check_headers} --one-of-each tflite-ops CONFIGURATIONS full)
  foreach(model autoencoder_f32 autoencoder_int8 blazeface_short_f16 kws_f32 kws_int8 micro_speech_int8 mobilenet_v2_int8
      mobilenet_v2_u8 resnet8_f32 resnet8_int8 sine_f32 ssd_mobilenet_v1_u8 streaming_wakeword_int8 vww_f32 vww_int8
      basic_pitch_f32 dtln1_dynrange keyword_transformer_f32 kws_hybrid kws_int16x8 microwakeword_alexa_int8
      mnist_lstm_f32 mnist_lstm_int8 rnnoise_int8 selfie_segmenter_f16)
    tyne_shared_test(header_of_${model} ${check_headers} ${TYNE_SHARED_DIR}/models/${model} CONFIGURATIONS full)
  endforeach()
endif()

# One binary serves every processor of its architecture: with none of the optional instructions, and with all.
find_program(TYNE_QEMU qemu-${CMAKE_SYSTEM_PROCESSOR})
if(CMAKE_CROSSCOMPILING)
  set(emulator ${CMAKE_CROSSCOMPILING_EMULATOR})
else()
  set(emulator ${TYNE_QEMU})
endif()
set(cores_x86_64 Nehalem)
set(cores_aarch64 cortex-a53 cortex-a76 max)
if(emulator AND NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  foreach(core IN LISTS cores_${CMAKE_SYSTEM_PROCESSOR})
    if(core IN_LIST emulator)
      continue()
    endif()
    tyne_cases_test(models_on_${core} "${emulator};-cpu;${core}" ${small_models} "" ${TYNE_SHARED_DIR}/models)
    tyne_cases_test(large_models_on_${core} "${emulator};-cpu;${core}" tflite$ "" ${TYNE_SHARED_DIR}/models
      CONFIGURATIONS full)
    tyne_cases_test(operators_on_${core} "${emulator};-cpu;${core}" tflite$ "" tflite-ops ${conformance}/reported)
  endforeach()
endif()
