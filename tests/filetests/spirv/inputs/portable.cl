constant uchar table[] = {3, 1, 4, 1, 5};

// Its last argument alone fills the push constants.
kernel void scatter(global uchar *odd, global uchar *even, uchar first, ulong16 steps) {
  size_t i = get_global_id(0);
  (i & 1 ? odd : even)[i] = first + table[i] + ((steps.s1 << 40) * i >> 40);
}
