/** The version of layout files. Users keep those, so a later version must go on reading every earlier one. */
export const LAYOUT_FORMAT = 1;
