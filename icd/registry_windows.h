/* Where vendors and layers are registered, as reg.exe spells it. */
#pragma once

#define KILN_ICD_HIVE "HKLM"
#define KILN_ICD_VENDORS_KEY KILN_ICD_HIVE "\\SOFTWARE\\Khronos\\OpenCL\\Vendors"
#define KILN_ICD_LAYERS_KEY KILN_ICD_HIVE "\\SOFTWARE\\Khronos\\OpenCL\\Layers"
