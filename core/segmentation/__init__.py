"""Making masks: HMB-MAS, U-Nets and click correction."""
