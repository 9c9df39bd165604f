#pragma once

#include "acl_meta.h"
