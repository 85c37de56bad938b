//! Vector arithmetic, and moves between lanes.

macro_rules! rows { ($($earlier:tt)*) => { compare::rows! { $($earlier)*
    // Vector integer arithmetic.
    Vop1, valu(B32, &[B32]), [] =>
        V_MOV_B32[1] V_NOT_B32[43 55] V_BFREV_B32[44 56] V_CLZ_I32_U32[45 57] V_CTZ_I32_B32[46 58] V_CLS_I32[47 59];
    Vop2, valu(B32, &[B32, B32]), [COMMUTES CLAMP] =>
        V_MUL_I32_I24[6 9] V_MUL_U32_U24[8 11] V_ADD_NC_U32[52 37] V_SUB_NC_U32[53 38] V_SUBREV_NC_U32[54 39];
    Vop2, valu(B32, &[B32, B32]), [COMMUTES] =>
        V_MUL_HI_I32_I24[7 10] V_MUL_HI_U32_U24[9 12] V_MIN_I32[12 17] V_MAX_I32[13 18] V_MIN_U32[14 19]
        V_MAX_U32[15 20] V_AND_B32[19 27] V_OR_B32[20 28] V_XOR_B32[21 29] V_XNOR_B32[61 30]{DOT_PRODUCTS};
    Vop2, valu(B32, &[B32, B32]), [] => V_LSHLREV_B32[18 26 24] V_LSHRREV_B32[16 22 25] V_ASHRREV_I32[17 24 26];
    Vop2, valu(B32, &[B32, B32]).mask_in(), [SIGN_MODIFIERS] => V_CNDMASK_B32[0 1];
    Vop2, valu(B32, &[B32, B32]).carry_out().mask_in(), [COMMUTES CLAMP] =>
        V_ADD_CO_CI_U32[28 40 32] V_SUB_CO_CI_U32[29 41 33] V_SUBREV_CO_CI_U32[30 42 34];
    Vop3, valu(B32, &[B32, B32]).carry_out(), [COMMUTES CLAMP] =>
        V_ADD_CO_U32[281 783 768] V_SUB_CO_U32[282 784 769] V_SUBREV_CO_U32[283 793 770];
    Vop3, valu(B32, &[B32, B32]), [COMMUTES CLAMP] => V_ADD_NC_I32[668 895 806];
    Vop3, valu(B32, &[B32, B32]), [CLAMP] => V_SUB_NC_I32[669 886 805];
    Vop3, valu(B32, &[B32, B32]), [COMMUTES QUARTER_RATE] =>
        V_MUL_LO_U32[645 361 812] V_MUL_HI_U32[646 362 813] V_MUL_HI_I32[647 364 814];
    Vop3, valu(B32, &[B32, B32]), [] =>
        V_BFM_B32[659 867 797] V_BCNT_U32_B32[651 868 798] V_CVT_PK_U16_U32[663 874 803]
        V_CVT_PK_I16_I32[664 875 804];
    Vop3, valu(B32, &[B32, B32]), [CROSS_LANE] => V_MBCNT_LO_U32_B32[652 869 799] V_MBCNT_HI_U32_B32[653 870 800];
    Vop3, valu(B32, &[B32, B32, B32]), [COMMUTES CLAMP] =>
        V_MAD_I32_I24[450 322 522] V_MAD_U32_U24[451 323 523] V_SAD_U8[473 346 546] V_SAD_HI_U8[474 347 547]
        V_SAD_U16[475 348 548] V_SAD_U32[476 349 549];
    Vop3, valu(B32, &[B32, B32, B32]), [CLAMP] => V_MSAD_U8[484 369 569];
    Vop3, valu(B64, &[B64, B32, B64]), [CLAMP EARLY_CLOBBER] =>
        V_QSAD_PK_U16_U8[485 370 570] V_MQSAD_PK_U16_U8[486 371 571];
    Vop3, valu(B32, &[B32, B32, B32]), [COMMUTES] =>
        V_LERP_U8[461 333 533] V_MIN3_I32[465 338 538] V_MIN3_U32[466 339 539] V_MAX3_I32[468 341 541]
        V_MAX3_U32[469 342 542] V_MED3_I32[471 344 544] V_MED3_U32[472 345 545] V_XOR3_B32[_ 376 576]
        V_XAD_U32[499 837 581] V_ADD_LSHL_U32[510 839 583] V_ADD3_U32[511 877 597] V_AND_OR_B32[513 881 599]
        V_OR3_B32[514 882 600] V_MAXMIN_U32[_ _ 610] V_MINMAX_U32[_ _ 611] V_MAXMIN_I32[_ _ 612]
        V_MINMAX_I32[_ _ 613];
    Vop3, valu(B32, &[B32, B32, B32]), [] =>
        V_BFE_U32[456 328 528] V_BFE_I32[457 329 529] V_BFI_B32[458 330 530] V_PERM_B32[493 836 580]
        V_LSHL_ADD_U32[509 838 582] V_LSHL_OR_B32[512 879 598];
    Vop3, valu(B32, &[B32, B32, B16]), [] => V_ALIGNBIT_B32[462 334 534] V_ALIGNBYTE_B32[463 335 535];
    Vop3, valu(B64, &[B32, B64]), [ONE_SCALAR] => V_LSHLREV_B64[655 767 828 287] V_LSHRREV_B64[656 768 829];
    Vop3, valu(I64, &[B32, I64]), [ONE_SCALAR] => V_ASHRREV_I64[657 769 830];
    Vop3, valu(B64, &[B32, B32, B64]).carry_out(), [COMMUTES CLAMP QUARTER_RATE EARLY_CLOBBER] =>
        V_MAD_U64_U32[488 374 766];
    Vop3, valu(I64, &[B32, B32, I64]).carry_out(), [COMMUTES CLAMP QUARTER_RATE EARLY_CLOBBER] =>
        V_MAD_I64_I32[489 375 767];
    Vop1, valu(B64, &[B64]), [] => V_MOV_B64[56 _]{CDNA3};
    Vop3, valu(B64, &[B64, B32, B64]), [] => V_LSHL_ADD_U64[520 _]{CDNA3};
    Vop1, swap(B32), [SHORT_ONLY] => V_SWAP_B32[81 101];
    Vop3, valu(Tuple(4), &[B64, B32]).src(Tuple(4), V), [CLAMP EARLY_CLOBBER] => V_MQSAD_U32_U8[487 373 573];
    Vop1, valu(B32, &[B32]), [] => V_PRNG_B32[88 _]{CDNA4};
    Vop3, valu(B32, &[B32, B32, B32]), [TRUTH_TABLE] => V_BITOP3_B32[564 _]{CDNA4};

    // Vector arithmetic on 16-bit integers.
    Vop1, valu(B16, &[B16]), [] => V_MOV_B16[_ _ 28] V_NOT_B16[_ _ 105];
    Vop1, valu(B32, &[B16]), [] => V_CVT_I32_I16[_ _ 106] V_CVT_U32_U16[_ _ 107];
    Vop1, valu(B16, &[B32]), [] => V_SAT_PK_U8_I16[79 98];
    Vop3, valu(B16, &[B16, B16]), [COMMUTES CLAMP] => V_ADD_NC_U16[294 771] V_ADD_NC_I16[670 781];
    Vop3, valu(B16, &[B16, B16]), [CLAMP] => V_SUB_NC_U16[295 772] V_SUB_NC_I16[671 782];
    Vop3, valu(B16, &[B16, B16]), [COMMUTES NAMED_HALVES] =>
        V_MUL_LO_U16[297 773] V_MAX_U16[303 777] V_MAX_I16[304 778] V_MIN_U16[305 779] V_MIN_I16[306 780]
        V_AND_B16[_ _ 866] V_OR_B16[_ _ 867] V_XOR_B16[_ _ 868];
    Vop3, valu(B16, &[B16, B16]), [NAMED_HALVES] =>
        V_LSHLREV_B16[298 788 824] V_LSHRREV_B16[299 775 825] V_ASHRREV_I16[300 776 826];
    Vop3, valu(B16, &[B16, B16, B16]), [COMMUTES CLAMP] =>
        V_MAD_U16[516 832 577] V_MIN3_I16[501 850 586] V_MIN3_U16[502 851 587] V_MAX3_I16[504 853 589]
        V_MAX3_U16[505 854 590] V_MED3_I16[507 856 592] V_MED3_U16[508 857 593] V_MAD_I16[517 862 595];
    Vop3, valu(B32, &[B16, B16, B32]), [COMMUTES CLAMP] => V_MAD_U32_U16[497 883 601] V_MAD_I32_I16[498 885 602];
    Vop3, valu(B16, &[B16, B16]).mask_in(), [SIGN_MODIFIERS NAMED_HALVES] => V_CNDMASK_B16[_ _ 605];
    Vop3, valu(B16, &[B16, B16, B16]), [COMMUTES CLAMP LEGACY] => V_MAD_LEGACY_U16[491 _];
    Vop2, valu(B16, &[B16, B16]), [CLAMP] => V_SUBREV_NC_U16[40 _];
    Vop1, swap(B16), [SHORT_ONLY] => V_SWAP_B16[_ _ 102];
    Vop3, valu(B16, &[B16, B16, B16]), [TRUTH_TABLE] => V_BITOP3_B16[563 _]{CDNA4};
    Vop3, valu(B16, &[B32, B32, B32]), [] => V_ASHR_PK_I8_I32[613 _]{CDNA4} V_ASHR_PK_U8_I32[614 _]{CDNA4};

    // Vector arithmetic on halves.
    Vop1, valu(F16, &[F16]), [CLAMP OMOD] =>
        V_FREXP_MANT_F16[66 89] V_FLOOR_F16[68 91] V_CEIL_F16[69 92] V_TRUNC_F16[70 93] V_RNDNE_F16[71 94]
        V_FRACT_F16[72 95];
    Vop1, valu(F16, &[F16]), [CLAMP OMOD TRANSCENDENTAL] =>
        V_RCP_F16[61 84] V_SQRT_F16[62 85] V_RSQ_F16[63 86] V_LOG_F16[64 87] V_EXP_F16[65 88] V_SIN_F16[73 96]
        V_COS_F16[74 97];
    Vop2, valu(F16, &[F16, F16]), [COMMUTES CLAMP OMOD] =>
        V_ADD_F16[31 50] V_SUB_F16[32 51] V_SUBREV_F16[33 52] V_MUL_F16[34 53] V_MAX_F16[45 57 57 49]
        V_MIN_F16[46 58 58 48];
    Vop2, valu(F16, &[F16, F16]).tied(), [COMMUTES CLAMP OMOD] => V_FMAC_F16[_ 54];
    Vop2, valu(F16, &[F16]).with(Slot::Literal, F16, K).with(Slot::Src1, F16, V), [SHORT_ONLY] => V_FMAMK_F16[_ 55];
    Vop2, valu(F16, &[F16]).src(F16, V).with(Slot::Literal, F16, K), [SHORT_ONLY] => V_FMAAK_F16[_ 56];
    Vop3, valu(F16, &[F16, F16, F16]), [COMMUTES CLAMP OMOD] =>
        V_FMA_F16[518 843 584] V_MIN3_F16[500 849 585 555] V_MAX3_F16[503 852 588 556] V_MED3_F16[506 855 591 562]
        V_MAXMIN_F16[_ _ 608 619] V_MINMAX_F16[_ _ 609 618];
    Vop3, valu(F16, &[F16, F16, F16]), [CLAMP OMOD] => V_DIV_FIXUP_F16[519 863 596];
    Vop2, valu(F16, &[F16, B16]), [CLAMP OMOD] => V_LDEXP_F16[51 59];
    Vop3, valu(F16, &[F16, F16]), [COMMUTES CLAMP OMOD] => V_MINIMUM_F16[_ _ _ 871] V_MAXIMUM_F16[_ _ _ 872];
    Vop3, valu(F16, &[F16, F16, F16]), [COMMUTES CLAMP OMOD] =>
        V_MINIMUM3_F16[_ _ _ 559] V_MAXIMUM3_F16[_ _ _ 560] V_MINIMUMMAXIMUM_F16[_ _ _ 622]
        V_MAXIMUMMINIMUM_F16[_ _ _ 623];

    // Vector arithmetic on floats.
    Vop1, valu(F32, &[F32]), [CLAMP OMOD] =>
        V_FRACT_F32[27 32] V_TRUNC_F32[28 33] V_CEIL_F32[29 34] V_RNDNE_F32[30 35] V_FLOOR_F32[31 36]
        V_FREXP_MANT_F32[52 64];
    Vop1, valu(F32, &[F32]), [CLAMP OMOD TRANSCENDENTAL] =>
        V_EXP_F32[32 37] V_LOG_F32[33 39] V_RCP_F32[34 42] V_RCP_IFLAG_F32[35 43] V_RSQ_F32[36 46]
        V_SQRT_F32[39 51] V_SIN_F32[41 53] V_COS_F32[42 54];
    Vop2, valu(F32, &[F32, F32]), [COMMUTES CLAMP OMOD] =>
        V_ADD_F32[1 3] V_SUB_F32[2 4] V_SUBREV_F32[3 5] V_MUL_DX9_ZERO_F32[4 7]{!CDNA2} V_MUL_F32[5 8]
        V_MIN_F32[10 15 15 21] V_MAX_F32[11 16 16 22];
    Vop2, valu(F32, &[F32, F32]).tied(), [COMMUTES CLAMP OMOD] =>
        V_FMAC_DX9_ZERO_F32[_ 6 6 _] V_FMAC_F32[59 43]{DOT_PRODUCTS};
    Vop2, valu(F32, &[F32]).with(Slot::Literal, F32, K).with(Slot::Src1, F32, V), [SHORT_ONLY] =>
        V_FMAMK_F32[23 44]{CDNA3};
    Vop2, valu(F32, &[F32]).src(F32, V).with(Slot::Literal, F32, K), [SHORT_ONLY] => V_FMAAK_F32[24 45]{CDNA3};
    Vop3, valu(F32, &[F32, F32, F32]), [COMMUTES CLAMP OMOD] =>
        V_FMA_DX9_ZERO_F32[_ 320 521] V_FMA_F32[459 331 531] V_MIN3_F32[464 337 537 553]
        V_MAX3_F32[467 340 540 554] V_MED3_F32[470 343 543 561] V_MAXMIN_F32[_ _ 606 617] V_MINMAX_F32[_ _ 607 616];
    Vop3, valu(F32, &[F32, F32, F32]), [CLAMP OMOD] =>
        V_CUBEID_F32[452 324 524] V_CUBESC_F32[453 325 525] V_CUBETC_F32[454 326 526] V_CUBEMA_F32[455 327 527]
        V_DIV_FIXUP_F32[478 351 551];
    Vop3, valu(F32, &[F32, F32, F32]).carry_out(), [CLAMP OMOD] => V_DIV_SCALE_F32[480 365 764];
    Vop3, valu(F32, &[F32, F32, F32]), [CLAMP OMOD READS_VCC] => V_DIV_FMAS_F32[482 367 567];
    Vop3, valu(F32, &[F32, B32]), [CLAMP OMOD] => V_LDEXP_F32[648 866 796];
    Vop3, valu(F32, &[F32, F32]), [COMMUTES CLAMP OMOD] =>
        V_MINIMUM_F32[_ _ _ 869] V_MAXIMUM_F32[_ _ _ 870] V_MUL_LEGACY_F32[673 _]{CDNA2};
    Vop3, valu(F32, &[F32, F32, F32]), [COMMUTES CLAMP OMOD] =>
        V_MINIMUM3_F32[680 _ _ 557]{CDNA4} V_MAXIMUM3_F32[681 _ _ 558]{CDNA4} V_MINIMUMMAXIMUM_F32[_ _ _ 620]
        V_MAXIMUMMINIMUM_F32[_ _ _ 621];

    // Multiply-adds that round twice and flush denormals.
    Vop3, valu(F32, &[F32, F32, F32]), [COMMUTES CLAMP OMOD] =>
        V_MAD_F32[449 _]{!CDNA3} V_MAD_LEGACY_F32[448 _]{!CDNA3};
    Vop2, valu(F32, &[F32, F32]).tied(), [COMMUTES CLAMP OMOD] => V_MAC_F32[22 _]{!CDNA3};
    Vop2, valu(F32, &[F32]).with(Slot::Literal, F32, K).with(Slot::Src1, F32, V), [SHORT_ONLY] =>
        V_MADMK_F32[23 _]{!CDNA3};
    Vop2, valu(F32, &[F32]).src(F32, V).with(Slot::Literal, F32, K), [SHORT_ONLY] => V_MADAK_F32[24 _]{!CDNA3};
    Vop3, valu(F16, &[F16, F16, F16]), [COMMUTES CLAMP OMOD] => V_MAD_F16[515 _];
    Vop3, valu(F16, &[F16, F16, F16]), [COMMUTES CLAMP OMOD LEGACY] => V_MAD_LEGACY_F16[490 _];
    Vop2, valu(F16, &[F16, F16]).tied(), [COMMUTES CLAMP OMOD] => V_MAC_F16[35 _];
    Vop2, valu(F16, &[F16]).with(Slot::Literal, F16, K).with(Slot::Src1, F16, V), [SHORT_ONLY] => V_MADMK_F16[36 _];
    Vop2, valu(F16, &[F16]).src(F16, V).with(Slot::Literal, F16, K), [SHORT_ONLY] => V_MADAK_F16[37 _];
    Vop3p, valu(F32, &[]).srcs_from(&[Mixed; 3], NO_LITERAL), [COMMUTES CLAMP] => V_MAD_MIX_F32[32 _]{MAD_MIX};
    Vop3p, valu(V2F16, &[]).srcs_from(&[Mixed; 3], NO_LITERAL).tied(), [COMMUTES CLAMP] =>
        V_MAD_MIXLO_F16[33 _]{MAD_MIX} V_MAD_MIXHI_F16[34 _]{MAD_MIX};

    // Vector arithmetic on doubles.
    Vop1, valu(F64, &[F64]), [CLAMP OMOD] =>
        V_TRUNC_F64[23] V_CEIL_F64[24] V_RNDNE_F64[25] V_FLOOR_F64[26] V_FREXP_MANT_F64[49 61] V_FRACT_F64[50 62];
    Vop1, valu(F64, &[F64]), [CLAMP OMOD TRANSCENDENTAL] => V_RCP_F64[37 47] V_RSQ_F64[38 49] V_SQRT_F64[40 52];
    Vop3, valu(F64, &[F64, F64]), [COMMUTES CLAMP OMOD] =>
        V_ADD_F64[640 356 807 258] V_MUL_F64[641 357 808 262] V_MIN_F64[642 358 809 269] V_MAX_F64[643 359 810 270]
        V_MINIMUM_F64[_ _ _ 833] V_MAXIMUM_F64[_ _ _ 834];
    Vop3, valu(F64, &[F64, F64, F64]), [COMMUTES CLAMP OMOD] => V_FMA_F64[460 332 532];
    Vop3, valu(F64, &[F64, F64, F64]), [CLAMP OMOD] => V_DIV_FIXUP_F64[479 352 552];
    Vop3, valu(F64, &[F64, F64, F64]).carry_out(), [CLAMP OMOD] => V_DIV_SCALE_F64[481 366 765];
    Vop3, valu(F64, &[F64, F64, F64]), [CLAMP OMOD READS_VCC] => V_DIV_FMAS_F64[483 368 568];
    Vop3, valu(F64, &[F64, B32]), [CLAMP OMOD] => V_LDEXP_F64[644 360 811] V_TRIG_PREOP_F64[658 372 815];
    Vop2, valu(F64, &[F64, F64]).tied(), [COMMUTES CLAMP OMOD] => V_FMAC_F64[4 _]{CDNA2};

    // Conversions.
    Vop1, valu(B32, &[F64]), [CLAMP] => V_CVT_I32_F64[3] V_CVT_U32_F64[21] V_FREXP_EXP_I32_F64[48 60];
    Vop1, valu(F64, &[B32]), [CLAMP OMOD] => V_CVT_F64_I32[4] V_CVT_F64_U32[22];
    Vop1, valu(F32, &[B32]), [CLAMP OMOD] =>
        V_CVT_F32_I32[5] V_CVT_F32_U32[6] V_CVT_OFF_F32_I4[14] V_CVT_F32_UBYTE0[17] V_CVT_F32_UBYTE1[18]
        V_CVT_F32_UBYTE2[19] V_CVT_F32_UBYTE3[20];
    Vop1, valu(B32, &[F32]), [CLAMP] =>
        V_CVT_U32_F32[7] V_CVT_I32_F32[8] V_CVT_NEAREST_I32_F32[12] V_CVT_FLOOR_I32_F32[13]
        V_FREXP_EXP_I32_F32[51 63];
    Vop1, valu(F16, &[F32]), [CLAMP OMOD] => V_CVT_F16_F32[10];
    Vop1, valu(F32, &[F16]), [CLAMP OMOD] => V_CVT_F32_F16[11];
    Vop1, valu(F32, &[F64]), [CLAMP OMOD] => V_CVT_F32_F64[15];
    Vop1, valu(F64, &[F32]), [CLAMP OMOD] => V_CVT_F64_F32[16];
    Vop1, valu(F16, &[B16]), [CLAMP OMOD] => V_CVT_F16_U16[57 80] V_CVT_F16_I16[58 81];
    Vop1, valu(B16, &[F16]), [CLAMP] =>
        V_CVT_U16_F16[59 82] V_CVT_I16_F16[60 83] V_FREXP_EXP_I16_F16[67 90] V_CVT_NORM_I16_F16[77 99]
        V_CVT_NORM_U16_F16[78 100];
    Vop2, valu(V2F16, &[F32, F32]), [CLAMP] => V_CVT_PK_RTZ_F16_F32[662 47];
    Vop3, valu(V2B16, &[F32, F32]), [CLAMP] =>
        V_CVT_PK_I16_F32[_ _ 774] V_CVT_PK_U16_F32[_ _ 775] V_CVT_PK_NORM_I16_F32[660 872 801]
        V_CVT_PK_NORM_U16_F32[661 873 802];
    Vop3, valu(V2F16, &[F16, F16]), [CLAMP] => V_PACK_B32_F16[672 785];
    Vop3, valu(B32, &[F32, B32, B32]), [CLAMP] => V_CVT_PK_U8_F32[477 350 550];
    Vop3, valu(V2B16, &[F16, F16]), [CLAMP] => V_CVT_PK_NORM_I16_F16[665 786] V_CVT_PK_NORM_U16_F16[666 787];
    Vop1, valu(F32, &[BF16]), [] => V_CVT_F32_BF16[91 _]{CDNA4};
    Vop3, valu(V2F16, &[F32, F32]), [CLAMP] => V_CVT_PK_F16_F32[615 _]{CDNA4};
    Vop3, valu(V2BF16, &[F32, F32]), [CLAMP] => V_CVT_PK_BF16_F32[616 _]{CDNA4};

    // Packed and mixed-precision arithmetic.
    Vop3p, valu(V2B16, &[V2B16, V2B16]), [COMMUTES CLAMP] =>
        V_PK_MUL_LO_U16[1] V_PK_ADD_I16[2] V_PK_MAX_I16[7] V_PK_MIN_I16[8] V_PK_ADD_U16[10] V_PK_MAX_U16[12]
        V_PK_MIN_U16[13];
    Vop3p, valu(V2B16, &[V2B16, V2B16]), [CLAMP] =>
        V_PK_SUB_I16[3] V_PK_LSHLREV_B16[4] V_PK_LSHRREV_B16[5] V_PK_ASHRREV_I16[6] V_PK_SUB_U16[11];
    Vop3p, valu(V2B16, &[V2B16, V2B16, V2B16]), [COMMUTES CLAMP] => V_PK_MAD_I16[0] V_PK_MAD_U16[9];
    Vop3p, valu(V2F16, &[V2F16, V2F16]), [COMMUTES CLAMP] =>
        V_PK_ADD_F16[15] V_PK_MUL_F16[16] V_PK_MIN_F16[17 17 17 27] V_PK_MAX_F16[18 18 18 28]
        V_PK_MINIMUM_F16[_ _ _ 29] V_PK_MAXIMUM_F16[_ _ _ 30];
    Vop3p, valu(V2F16, &[V2F16, V2F16, V2F16]), [COMMUTES CLAMP] =>
        V_PK_FMA_F16[14] V_PK_MINIMUM3_F16[27 _]{CDNA4} V_PK_MAXIMUM3_F16[28 _]{CDNA4};
    Vop2, valu(V2F16, &[]).srcs_from(&[V2F16; 2], V).tied(), [SHORT_ONLY] => V_PK_FMAC_F16[60]{MATRIX_CORES};
    Vop2, valu(F32, &[V2F16]).src(V2F16, V).tied(), [DOT SHORT_ONLY] => V_DOT2ACC_F32_F16[55 2 2 _]{MATRIX_CORES};
    Vop2, valu(B32, &[B32]).src(B32, V).tied(), [DOT SHORT_ONLY] =>
        V_DOT2C_I32_I16[56 _]{MATRIX_CORES} V_DOT4C_I32_I8[57 13 _]{MATRIX_CORES}
        V_DOT8C_I32_I4[58 _]{MATRIX_CORES};
    Vop3p, valu(F32, &[V2F16, V2F16, F32]), [DOT COMMUTES CLAMP] => V_DOT2_F32_F16[35 19]{DOT_PRODUCTS};
    Vop3p, valu(F32, &[V2BF16, V2BF16, F32]), [DOT COMMUTES CLAMP] => V_DOT2_F32_BF16[26 _ 26]{CDNA4};
    Vop2, valu(F32, &[V2BF16]).src(V2BF16, V).tied(), [DOT SHORT_ONLY] => V_DOT2C_F32_BF16[22 _]{CDNA4};
    Vop3, valu(F16, &[V2F16, V2F16, F16]), [DOT COMMUTES] => V_DOT2_F16_F16[_ _ 614];
    Vop3, valu(BF16, &[V2BF16, V2BF16, BF16]), [DOT COMMUTES] => V_DOT2_BF16_BF16[_ _ 615];
    Vop3p, valu(F32, &[B32, B32, F32]), [DOT] =>
        V_DOT4_F32_FP8_BF8[_ _ _ 36] V_DOT4_F32_BF8_FP8[_ _ _ 37] V_DOT4_F32_FP8_FP8[_ _ _ 38]
        V_DOT4_F32_BF8_BF8[_ _ _ 39];
    Vop3p, valu(B32, &[B32, B32, B32]), [DOT COMMUTES CLAMP] =>
        V_DOT4_U32_U8[41 23]{DOT_PRODUCTS} V_DOT8_U32_U4[43 25]{DOT_PRODUCTS};
    Vop3p, valu(B32, &[B32, B32, B32]), [DOT COMMUTES CLAMP SIGN_MODIFIERS] =>
        V_DOT4_I32_IU8[_ _ 22] V_DOT8_I32_IU4[_ _ 24];
    Vop3p, valu(F32, &[]).srcs_from(&[Mixed; 3], NO_LITERAL), [COMMUTES CLAMP] => V_FMA_MIX_F32[32]{DOT_PRODUCTS};
    Vop3p, valu(V2F16, &[]).srcs_from(&[Mixed; 3], NO_LITERAL).tied(), [COMMUTES CLAMP] =>
        V_FMA_MIXLO_F16[33]{DOT_PRODUCTS} V_FMA_MIXHI_F16[34]{DOT_PRODUCTS};
    Vop3p, valu(B32, &[B32, B32, B32]), [DOT COMMUTES CLAMP] =>
        V_DOT4_I32_I8[40 22 _]{DOT_PRODUCTS} V_DOT8_I32_I4[42 24 _]{DOT_PRODUCTS};
    Vop3p, valu(B32, &[V2B16, V2B16, B32]), [DOT COMMUTES CLAMP] =>
        V_DOT2_I32_I16[38 20 _]{DOT_PRODUCTS} V_DOT2_U32_U16[39 21 _]{DOT_PRODUCTS};
    Vop3p, valu(V2F32, &[V2F32, V2F32]), [COMMUTES CLAMP] => V_PK_MUL_F32[49 _]{CDNA2} V_PK_ADD_F32[50 _]{CDNA2};
    Vop3p, valu(V2F32, &[V2F32, V2F32, V2F32]), [COMMUTES CLAMP] => V_PK_FMA_F32[48 _]{CDNA2};
    Vop3p, valu(V2F32, &[V2F32, V2F32]), [] => V_PK_MOV_B32[51 _]{CDNA2};

    // Moves to and from AGPRs.
    Vop3p, NOTHING.def(B32, V).src(B32, A), [] => V_ACCVGPR_READ_B32[88 _]{MATRIX_CORES};
    Vop3p, NOTHING.def(B32, A).src(B32, NO_LITERAL), [] => V_ACCVGPR_WRITE_B32[89 _]{MATRIX_CORES};
    Vop1, NOTHING.def(B32, A).src(B32, A), [SHORT_ONLY] => V_ACCVGPR_MOV_B32[82 _]{CDNA2};

    // Moves between lanes. The first is `v_mov_b32` with DPP and with the old result as a source, until it is emitted.
    Vop1, valu(B32, &[]).src(B32, V).tied(), [CROSS_LANE] => V_MOV_B32_DPP[_];
    Vop1, NOTHING.def(B32, MASK).src(B32, V), [CROSS_LANE SHORT_ONLY] => V_READFIRSTLANE_B32[2];
    Vop3, NOTHING.def(B32, MASK).src(B32, V).src(B32, SCALAR.difference(K)), [CROSS_LANE IGNORES_EXEC] =>
        V_READLANE_B32[649 864];
    Vop3, valu(B32, &[]).src(B32, SCALAR).src(B32, SCALAR.difference(K)).tied(), [CROSS_LANE IGNORES_EXEC] =>
        V_WRITELANE_B32[650 865];
    Vop3, valu(B32, &[]).src(B32, V).srcs_from(&[B32, B32], SCALAR).tied(), [CROSS_LANE OPSEL_OPTIONS] =>
        V_PERMLANE16_B32[_ 887 603] V_PERMLANEX16_B32[_ 888 604];
    Vop1, valu(B32, &[]).src(B32, V), [CROSS_LANE SHORT_ONLY] => V_PERMLANE64_B32[_ _ 103];
    Vop3, valu(B32, &[]).srcs_from(&[B32, B32], V).tied(), [CROSS_LANE OPSEL_OPTIONS] =>
        V_PERMLANE16_VAR_B32[_ _ _ 783] V_PERMLANEX16_VAR_B32[_ _ _ 784];
    Vop1, swap(B32), [CROSS_LANE OPSEL_OPTIONS] =>
        V_PERMLANE16_SWAP_B32[89 _]{CDNA4} V_PERMLANE32_SWAP_B32[90 _]{CDNA4};
    Ds, ds(0, 0).returns(1), [CROSS_LANE] => DS_SWIZZLE_B32[61 53];
    Ds, ds(1, 0).returns(1), [CROSS_LANE] =>
        DS_PERMUTE_B32[62 178] DS_BPERMUTE_B32[63 179] DS_BPERMUTE_FI_B32[_ _ _ 205];
} } }
pub(super) use rows;
